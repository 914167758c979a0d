"""Puts the sections and their figures together into one page."""

import platform
import re
from base64 import b64encode
from collections.abc import Iterable
from datetime import date
from functools import partial
from importlib.metadata import version
from os.path import commonpath
from pathlib import Path

import jinja2
import yaml
from markupsafe import Markup, escape

from genesynergy.obc.model.build import evens_depths
from genesynergy.pea.api import most_resamples
from genesynergy.report import data, de, drawing, embedded, figures, obc, pathways, pea, validation, words
from genesynergy.report.figures import Picture
from genesynergy.report.methods import Bibliography, by_comparison, covariate_clause
from genesynergy.report.parts import Section
from genesynergy.results import ComparisonResults, Results
from genesynergy.settings import Settings, figure_folders
from genesynergy.store.atomic import replacing

PACKAGES = ["genesynergy", "snakemake", "pydeseq2", "jax", "numpyro", "numpy", "scipy", "pandas"]
# The figures that scripts/charts.js draws on the page, so that their points can be named and clicked.
CHARTS = ("de_volcano", "de_ma", "data_pca", "data_libraries", "data_factors")


def write_report(results: Results, folder: Path) -> None:
    """Write report.html, and a folder `figures` for each comparison and for the study."""
    draw = partial(figures.of_comparison, simulated=results.simulated)
    write_page(results, {name: draw(each, folder / name / "figures") for name, each in results.items()}, folder)


def write_page(results: Results, pictures: dict[str, list[Picture]], folder: Path) -> None:
    """The same, when each comparison's `pictures` are in the folder already."""
    spanning = "figures" in figure_folders(results.config)
    chapters = {name: _sections(each) for name, each in results.items()}
    checksums = _checksums(results)
    template = _environment([*checksums, *_paths(results.config)]).get_template("page.html.j2")
    page = template.generate(
        _context(results, chapters),
        checksums=checksums,
        pictures=pictures,
        across=figures.of_study(results, folder / "figures") if spanning else [],
        image=lambda path: Markup(f"data:image/svg+xml;base64,{b64encode((folder / path).read_bytes()).decode()}"),
    )
    with replacing(folder / "report.html") as unfinished, unfinished.open("w", encoding="utf-8") as file:
        file.writelines(page)


def _sections(results: ComparisonResults) -> list[Section]:
    """Results come before the check of the samples."""
    found = [stage.section(results) for stage in (de, pathways, pea, obc)]
    return [*validation.tried(results, found), data.section(results)]


def _checksums(results: Results) -> dict[str, str]:
    first = next(iter(results.values()))
    lists = first.interactions.checksums | (first.classifiers.listed.checksums if first.classifiers.listed else {})
    cohorts = (each.validation.cohort.checksums for each in results.values() if each.validation)
    second = {path: checksum for own in cohorts for path, checksum in own.items()}
    return results.study.checksums | second | results.gene_sets.checksums | lists


def _paths(config: Settings) -> list[str]:
    """What notes may name, besides the files that have checksums."""
    cohorts = [config, *filter(None, (each["validation"] for each in config["comparisons"].values()))]
    files = [own[key] for own in cohorts for key in ("counts", "samples") if own.get(key)]
    return [*files, str(Path(config["downloads"], "kegg"))]


def _context(results: Results, chapters: dict[str, list[Section]]) -> dict[str, object]:
    config, (control, case) = results.config, next(iter(results.values())).design.classes
    columns = words.series(dict.fromkeys(each["column"] for each in config["comparisons"].values()), 3)
    carried = embedded.contents(results, chapters)
    return {
        "title": f"{case} versus {control}" if len(chapters) == 1 else f"{len(chapters)} comparisons by {columns}",
        "date": date.today().isoformat(),
        "simulated": results.simulated,
        "chapters": chapters,
        "charts": CHARTS,
        "data": embedded.script(carried),
        "results": results,
        "study": results.study,
        "gene_sets": results.gene_sets,
        "n_gene_sets": len(carried["pathways"]["id"]) - 1,
        "ran": {part.key for parts in chapters.values() for part in parts if part.finding.status != "skipped"},
        "validated": any(each.validation for each in results.values()),
        "bibliography": Bibliography(),
        "evens_depths": evens_depths,
        "most_resamples": most_resamples,
        "adjusted": partial(covariate_clause, results),
        "each": partial(by_comparison, results),
        "versions": {name: version(name) for name in PACKAGES} | {"Python": platform.python_version()},
        "config": config,
        "config_text": yaml.safe_dump(config, sort_keys=False, allow_unicode=True),
    }


def _environment(files: Iterable[str]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": "{:,}".format, "count": words.count, "series": words.series}
    environment.filters |= {"prose": partial(_prose, _short_names(files)), "basename": lambda path: Path(path).name}
    environment.tests["wide"] = lambda plot: plot.width > drawing.NARROW
    environment.globals["verbatim"] = lambda name: Markup((Path(__file__).parent / name).read_text("utf-8"))
    return environment


def _short_names(files: Iterable[str]) -> dict[str, str]:
    """Each file's name without its place on this machine, the longest path first.

    Files of one name, as each sample may have, keep as much of their paths as tells them apart.
    """
    namesakes: dict[tuple[str, str], list[str]] = {}
    for file in files:
        namesakes.setdefault((Path(file).anchor, Path(file).name), []).append(file)
    shared: dict[str, str] = {}
    for own in namesakes.values():
        shared |= dict.fromkeys(own, commonpath([Path(file).parent for file in own]))
    return {file: str(Path(file).relative_to(shared[file])) for file in sorted(shared, key=len, reverse=True)}


def _prose(short_names: dict[str, str], text: str) -> Markup:
    """Escaped text, with `settings` in code type, and files by their short names."""
    if not isinstance(text, Markup):
        for file, name in short_names.items():
            text = text.replace(file, name)
    return Markup(re.sub(r"`([a-z_.…]+)`", r"<code>\1</code>", str(escape(text))))

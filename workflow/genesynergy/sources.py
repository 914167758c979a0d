"""The files that a config names. Snakemake reads this as it starts, so it imports nothing heavy."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from genesynergy.errors import InputError
from genesynergy.inputs.sheet import is_pattern, read_sheet, sample_files
from genesynergy.pathways.sources import stored_files
from genesynergy.settings import Settings, cohort_settings, validated


def named_files(config: Settings) -> Iterator[Path]:
    """The files that a config, or any part of one, has the analysis read. Some may not exist.

    A fault in the sheet is passed over: the stage that reads it then says what is wrong.
    """
    inputs, pea, obc = (config.get(key, {}) for key in ("inputs", "pea", "obc"))
    new, their_sheet = (obc.get("predict", {}).get(key) for key in ("counts", "samples"))
    paths = [config.get("samples"), *config.get("files", []), obc.get("genes"), their_sheet]
    paths += new if type(new) is list else [new]
    paths += [pea.get("genes")] * (pea.get("genes") not in ("de", "all"))
    paths += [inputs.get("annotation")] * (inputs.get("annotation") not in ("bundled", "biomart"))
    paths += [inputs.get("transcripts")] * (inputs.get("transcripts") != "keep")
    paths += [config.get("counts")] * (not is_pattern(config.get("counts", "")))
    yield from (Path(path) for path in paths if isinstance(path, str))
    if is_pattern(config.get("counts", "")):
        with suppress(InputError):
            sheet = read_sheet(config["samples"], inputs.get("sample_column"))
            for sample, row in sheet.rows.items():
                # A row that `where` leaves out need name no file.
                with suppress(InputError):
                    yield sample_files(config["counts"], sheet._replace(rows={sample: row}))[sample]
    if inputs.get("annotation") == "biomart":
        from genesynergy.inputs.biomart import stored_tables

        yield from stored_tables(config["downloads"], inputs["biomart_url"])
    for source in config.get("gene_sets", []):
        yield from stored_files(source, Path(config["downloads"]))
    if "comparisons" in config and "counts" in config:
        for name in validated(config):
            yield from named_files(cohort_settings(config, name))


def provide(paths: Iterator[Path], config: Settings) -> None:
    """Fetch or simulate those files that are missing and that the config can supply. One that exists is left alone."""
    for path in paths:
        if path.parent == Path(config["downloads"]) and path.name in config["sources"] and not path.exists():
            from genesynergy.inputs.download import fetch

            fetch(path=path, **config["sources"][path.name])
        elif is_simulated(path, config) and not path.exists():
            from genesynergy.simulate import example, rat_diet, reads

            texts = example.example() if path.parent.name == "example" else rat_diet.rat_diet()
            reads.save({name: texts[name] for name in texts if not path.with_name(name).exists()}, path.parent)


def is_simulated(path: Path, config: Settings) -> bool:
    folders = (Path(config["outdir"], "simulated", name).resolve() for name in ("example", "rat-diet"))
    return path.parent.resolve() in folders

"""The whole workflow beside release 0.1.0.

Both run in this benchmark, one after the other, on two cores, with default settings, in new folders and with no kernel
compiled before. The release is commit 13bb499, from the project's git history, with the same libraries. It had neither
OBC's cross-validation and test of synergy nor PEA's `coupling`. `liver_govaere` is NASH against NAFL with `go_bp`. The
ten comparisons are of 2,000 genes from the example's generator.

`serial` is the part of today's time that more cores cannot shorten: Snakemake's start, and the slowest chain of jobs
that wait on each other, where those of sharded steps count as nothing.

The release had no `analyse`. It is timed on the example, twice in one new process.

The last table runs from `liver_govaere`'s files to its tables of genes and pathways, in a new process on one thread,
with imports. Ours includes the check of the samples and the matching of gene ids. The peer is edgeR's filter and TMM
with limma's voom and camera, and is left out if `Rscript` is missing.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from pathlib import Path

import pandas as pd
import yaml

import genesynergy
from benchmarks import data
from benchmarks.measuring import ONE_THREAD, apart, held_to, wall_seconds
from benchmarks.workflow_runs import SHARDED, childrens_time, longest_chain, platelets, simulated, snakemake
from genesynergy import HOME

RELEASE = "13bb499"
TO_PATHWAYS = """
import sys, yaml
from pathlib import Path
from genesynergy import comparison, config, settings
from genesynergy.expression import stage as de
from genesynergy.inputs.study import read_study
from genesynergy.pathways import gene_sets, stage as pathways
from genesynergy.store.files import write_table

given = config.complete(yaml.safe_load(Path("study.yaml").read_text()))
study = read_study(given["counts"], given["samples"], given["inputs"], given["downloads"], [])
compared = comparison.compare(study, settings.comparison_settings(given, "nash"))
write_table(genes := de.run(compared, given).table, "de.tsv")
sets = gene_sets.collect(given["gene_sets"], study.genes, Path(given["downloads"]), given["pathways"])
write_table(pathways.run(compared, genes, sets, given).table, "pathways.tsv")
"""


def liver_files() -> dict[str, str]:
    cohort = data.folder().resolve() / "cohorts/liver_govaere"
    return {"counts": str(cohort / "counts.tsv.gz"), "samples": str(cohort / "samples.tsv")}


def liver(folder: Path) -> list[str]:
    comparisons = {"nash": {"column": "class", "case": "NASH", "control": "NAFL"}}
    folder.mkdir()
    (folder / "study.yaml").write_text(
        yaml.safe_dump(liver_files() | {"gene_sets": ["go_bp"], "comparisons": comparisons})
    )
    return ["--configfile", "study.yaml"]


STUDIES: dict[str, Callable[[Path], list[str]]] = {
    "the example": lambda folder: [],
    "`liver_govaere`": liver,
    "GSE68086": platelets,
    "10 comparisons of 6 v 6": lambda folder: simulated(folder, 6, 2000, comparisons=10),
}


def unpack_release(folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HOME)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    return folder


def beside(name: str, release: Path, scratch: Path) -> dict[str, object]:
    runs = []
    for code in release, HOME:
        compileall.compile_dir(code / "workflow/genesynergy", quiet=1)
        folder = Path(tempfile.mkdtemp(dir=scratch), "study")
        arguments = STUDIES[name](folder)
        runs.append(snakemake(folder, *arguments, "--cores", "2", code=code))
    old, new = runs
    unsharded = new.jobs.groupby("rule")["core_seconds"].max().drop(SHARDED, errors="ignore")
    serial = longest_chain(folder, arguments, unsharded)
    print(name, new.jobs.groupby("rule")["core_seconds"].sum().round(1).to_dict(), flush=True)
    return {
        "study": name,
        "release, s": old.seconds,
        "today, s": new.seconds,
        "ratio": new.seconds / old.seconds,
        "ratio of core-seconds": new.core_seconds / old.core_seconds,
        "serial, s": serial,
        "serial share": serial / new.seconds,
    }


def analyse_twice(folder: Path) -> dict[str, float]:
    config = yaml.safe_load((HOME / "config/config.yaml").read_text())
    with chdir(folder):
        return {call: wall_seconds(lambda: genesynergy.analyse(**config)) for call in ("first call, s", "again, s")}


def to_pathways(folder: Path) -> Iterator[dict[str, object]]:
    liver(folder)
    commands = {"genesynergy": [sys.executable, "-c", TO_PATHWAYS]}
    if shutil.which("Rscript"):
        files = [
            Path(__file__).with_name("expression_edger.R"),
            *liver_files().values(),
            HOME / "resources/go_bp.gmt.gz",
        ]
        commands["edgeR, voom and camera"] = ["Rscript", *files, "class", "NASH", folder]
    for name, command in commands.items():
        before = childrens_time()
        subprocess.run(command, cwd=folder, env=os.environ | ONE_THREAD, check=True)
        yield {"by": name, "core-seconds": childrens_time() - before}


def run(studies: Iterable[str] = STUDIES) -> Iterator[tuple[str, pd.DataFrame]]:
    with tempfile.TemporaryDirectory() as name, held_to(2):
        scratch = Path(name)
        release = unpack_release(scratch / "release")
        yield "Through `snakemake`", pd.DataFrame([beside(study, release, scratch) for study in studies]).round(2)
        yield "The example through `analyse`", pd.DataFrame([apart(analyse_twice, scratch)]).round(2)
        times = pd.DataFrame(to_pathways(scratch / "liver"))
        times["times ours"] = times["core-seconds"] / times["core-seconds"][0]
        yield "Reading, normalising, DE and pathways", times.round(2)

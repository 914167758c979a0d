"""Runs `snakemake` in a new study folder, as a user would, and measures it."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from benchmarks import data
from benchmarks.measuring import timed
from genesynergy.cli import init
from genesynergy.simulate.example import example
from genesynergy.simulate.reads import save

SNAKEMAKE = Path(sys.executable).with_name("snakemake")
IDLE = """
rule all:
    input: expand("{{job}}.done", job=range({jobs}))
rule idle:
    output: touch("{{job}}.done")
    script: "idle.py"
"""


class Run(NamedTuple):
    """Wall time, and each job's `rule`, `core_seconds` and `megabytes` as its log states them."""

    seconds: float
    jobs: pd.DataFrame
    output: str


def snakemake(folder: Path, *arguments: str) -> Run:
    if not (folder / "Snakefile").exists():
        init(folder)
    command, options = [SNAKEMAKE, *arguments], {"cwd": folder, "capture_output": True, "text": True}
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(folder.resolve() / ".snakemake/jax")}
    result, seconds = timed(subprocess.run, command, **options, env=environment, clock=time.perf_counter)
    if result.returncode:
        raise RuntimeError(result.stderr[-3000:])
    logs = "".join(log.read_text() for log in folder.glob("results/**/logs/**/*.log"))
    usage = re.findall(r"^(\w+) took ([\d.]+) core-seconds and (\d+) MB", logs, re.MULTILINE)
    jobs = pd.DataFrame(usage, columns=["rule", "core_seconds", "megabytes"])
    return Run(seconds, jobs.astype({"core_seconds": float, "megabytes": int}), result.stdout)


def idle(folder: Path, jobs: int, *arguments: str) -> float:
    """The seconds that Snakemake takes for this many script jobs that only import pandas."""
    folder.mkdir(exist_ok=True)
    (folder / "Snakefile").write_text(IDLE.format(jobs=jobs))
    (folder / "idle.py").write_text("import pandas\n")
    return snakemake(folder, "--cores", "all", "--scheduler", "greedy", *arguments).seconds


def platelets(folder: Path) -> list[str]:
    shutil.copytree(data.folder() / "downloads", folder / "downloads", copy_function=shutil.copyfile)
    return ["--configfile", "config/gse68086.yaml"]


def simulated(folder: Path, per_class: int, n_genes: int, seed: int = 1, **config: Any) -> list[str]:
    """Write a study from the example's generator, with another seed and shape. Returns the arguments that run it."""
    texts = example(per_class, n_genes, seed)
    genes = [line.partition("\t")[0] for line in texts["counts.tsv"].splitlines()[1:]]
    large = "\t".join(["LARGE", "500 random genes", *np.random.default_rng(seed).choice(genes, 500, replace=False)])
    save(texts | {"large.gmt": large}, folder / "data")
    comparison = {"column": "group", "case": "disease", "control": "healthy", "covariates": ["age"]}
    study = {"counts": "data/counts.tsv", "samples": "data/samples.tsv", "gene_sets": ["data/pathways.gmt"]}
    comparisons = {f"comparison_{number}": comparison for number in range(config.pop("comparisons", 1))}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"comparisons": comparisons} | config))
    return ["--configfile", "study.yaml"]

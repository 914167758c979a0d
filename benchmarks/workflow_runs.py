"""Runs `snakemake` in a new study folder, as a user would, and measures it."""

import os
import re
import resource
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from benchmarks import data
from benchmarks.measuring import timed
from genesynergy import HOME
from genesynergy.simulate.example import example
from genesynergy.simulate.reads import save

SNAKEMAKE = Path(sys.executable).with_name("snakemake")
SHARDED = ["pea_shard", "obc_screen", "obc_refine", "obc_shuffle", "obc_fold", "pea_simulation_shard"]
IDLE = """
rule all:
    input: expand("{{job}}.done", job=range({jobs}))
rule idle:
    output: touch("{{job}}.done")
    script: "idle.py"
"""


class Run(NamedTuple):
    """Wall time, each job's `rule`, `core_seconds` and `megabytes` as its log states them, and all processes' time."""

    seconds: float
    jobs: pd.DataFrame
    output: str
    core_seconds: float


def childrens_time() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def snakemake(folder: Path, *arguments: str, code: Path = HOME) -> Run:
    """`code` is a checkout. A new folder has no compiled kernels, and may hold data already."""
    kernels = folder.resolve() / ".snakemake/jax"
    environment = os.environ | {"PYTHONPATH": str(code / "workflow"), "JAX_COMPILATION_CACHE_DIR": str(kernels)}
    if not (folder / "Snakefile").exists():
        command = [SNAKEMAKE.with_name("genesynergy"), "init", folder]
        subprocess.run(command, env=environment, capture_output=True, check=True)
    options, before = {"cwd": folder, "env": environment, "capture_output": True, "text": True}, childrens_time()
    result, seconds = timed(subprocess.run, [SNAKEMAKE, *arguments], **options, clock=time.perf_counter)
    if result.returncode:
        raise RuntimeError(result.stderr[-3000:])
    logs = "".join(log.read_text() for log in folder.glob("results/**/logs/**/*.log"))
    usage = re.findall(r"^(\w+) took ([\d.]+) core-seconds and (\d+) MB", logs, re.MULTILINE)
    jobs = pd.DataFrame(usage, columns=["rule", "core_seconds", "megabytes"])
    jobs = jobs.astype({"core_seconds": float, "megabytes": int})
    return Run(seconds, jobs, result.stdout, childrens_time() - before)


def longest_chain(folder: Path, arguments: list[str], seconds: pd.Series) -> float:
    """The time of Snakemake's start and of the slowest chain of rules that wait on each other, given that of each."""
    graph = snakemake(folder, *arguments, "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph.output))
    edges = re.findall(r"(\d+) -> (\d+)", graph.output)

    @cache
    def end(node: str) -> float:
        return seconds.get(names[node], 0) + max((end(first) for first, then in edges if then == node), default=0)

    return graph.seconds + max(map(end, names))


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

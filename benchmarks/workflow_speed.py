"""The whole workflow: time and memory.

Each study runs through `snakemake` on all cores, in a new folder, so imports and compilation count. The baseline is
`floor_seconds`: in the same run, Snakemake with as many script jobs that only import pandas. `largest_job_mb` is the
peak resident memory of the largest job. Studies other than the first three come from the example's generator, with
another seed, and default settings but for those named.

The last table is **projected**, not measured, but for the first column. It is the slowest chain of jobs that wait on
each other. A sharded step takes its work divided among the cores, and a shard's start-up, which is its time in a new
process in a study with four candidates. Slurm's queueing and polling come on top. No GPU was measured: that column is
the time left if the kernels took none.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from benchmarks.workflow_runs import SHARDED, idle, longest_chain, platelets, simulated, snakemake

MACHINES = {"16 cores, projected": 16, "200 cores, projected": 200, "one GPU, at best": float("inf")}


STUDIES: dict[str, Callable[[Path], list[str]]] = {
    "the example": lambda folder: [],
    "GSE68086": platelets,
    "rat diet, simulated": lambda folder: ["--configfile", "config/rat-diet.yaml"],
    "3 v 3, 5,000 genes": lambda folder: simulated(folder, 3, 5000),
    "1,500 v 1,500, 2,000 genes": lambda folder: simulated(folder, 1500, 2000),
    "50 v 50, 20,000 genes": lambda folder: simulated(folder, 50, 20_000),
    "a 500-gene pathway × 2,000 genes, 50 v 50": lambda folder: simulated(
        folder, 50, 2500, gene_sets=["data/large.gmt"], pea={"genes": "all"}
    ),
    "10 comparisons of 6 v 6, 2,000 genes": lambda folder: simulated(folder, 6, 2000, comparisons=10),
    "sets of four from 50 candidates, 6 v 6": lambda folder: simulated(
        folder, 6, 2000, obc={"sizes": [4], "candidates": 50}
    ),
    "all three PEA tests, and predictions, 100 v 100": lambda folder: simulated(
        folder,
        100,
        2000,
        pea={"methods": ["interaction", "published", "lrt"]},
        obc={"predict": {"counts": "data/counts.tsv"}},
    ),
    "`pea_simulation`, a hundredth of its repeats": lambda folder: [
        "pea_simulation",
        "--config",
        "pea={simulation: {repeats: 1, null_repeats: 10}}",
    ],
}


def spread(jobs: pd.DataFrame, start_up: pd.Series, cores: float) -> pd.Series:
    """Each rule's seconds on this many cores."""
    by_rule = jobs.groupby("rule")["core_seconds"]
    return (start_up + (by_rule.sum() - start_up).clip(lower=0) / cores).fillna(by_rule.max())


def run(studies: Iterable[str] = STUDIES) -> Iterator[tuple[str, pd.DataFrame]]:
    totals, stages, projections = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        floor = idle(Path(scratch, "idle"), 20) / 20
        # A job with threads of its own starts Python anew, as it would on a cluster's node.
        apart = ["--set-threads", *(f"{rule}=2" for rule in SHARDED)]
        tiny = snakemake(Path(scratch, "tiny"), *apart, "--config", "obc={candidates: 4}", "pathways={top: 1}").jobs
        start_up = tiny[tiny["rule"].isin(SHARDED)].groupby("rule")["core_seconds"].max()
        start_up["pea_simulation_shard"] = start_up["pea_shard"]
        for number, name in enumerate(studies):
            folder = Path(scratch, str(number))
            arguments = STUDIES[name](folder)
            seconds, jobs, *_ = snakemake(folder, *arguments)
            times = {"seconds": seconds, "jobs": len(jobs), "floor_seconds": floor * len(jobs)}
            ratio = {"times_the_floor": seconds / times["floor_seconds"], "largest_job_mb": jobs["megabytes"].max()}
            totals.append({"study": name} | times | ratio)
            stage = jobs["rule"].where(
                jobs["rule"].isin([*SHARDED, "de", "pathways", "report_figures", "report"]), "other"
            )
            stages.append({"study": name, **jobs["core_seconds"].groupby(stage).sum()})
            projected = {
                machine: longest_chain(folder, arguments, spread(jobs, start_up, cores))
                for machine, cores in MACHINES.items()
            }
            projections.append({"study": name, "this machine": seconds} | projected)
            print(totals[-1], stages[-1], flush=True)
    yield "Wall time", pd.DataFrame(totals).round(1)
    yield "Core-seconds by rule", pd.DataFrame(stages).round(1)
    yield "Expected seconds on other machines", pd.DataFrame(projections).round()

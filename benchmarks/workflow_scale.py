"""The whole workflow: more cores and more shards.

**Cores.** Each run is held to its cores, in a new folder. `same jobs` has two shards on one core and on two, as
`--cores 1` and `--cores 2` do on a two-core machine. `one core` has one shard, so its `speed-up` also pays for a
second process's imports and kernels. What does not divide is Snakemake's start, reading and checking the inputs, and
the report: the shorter the study, the more they weigh.

**Planning.** A step gets no more shards than it has pieces of work, so OBC's screen gets 2,000 only for a gene list or
16 million sets. `floor` is a dry run of as many script jobs that have no input, params or resources.

**Gathering.** The example's shard outputs are cut into 2,000 files for each sharded step.
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import held_to
from benchmarks.workflow_runs import idle, platelets, simulated, snakemake
from genesynergy.obc.search.tally import Tally
from genesynergy.store.files import load, save

SHARDS = 2000
STUDIES = {
    "the example": lambda folder: [],
    "GSE68086": platelets,
    "6 v 6, all 2.6 million triples of 250 candidates": lambda folder: simulated(
        folder, 6, 2000, obc={"candidates": 250, "budget": 10**8, "shuffles": 20}
    ),
}
PLANS = {
    "the example": [],
    "rat diet, simulated": ["--configfile", "config/rat-diet.yaml"],
    "the example with 500 candidates": ["obc={candidates: 500}"],
}


def speed_up(name: str, scratch: Path) -> dict[str, object]:
    seconds = {}
    for cores, shards in (1, 1), (2, 2), (1, 2):
        folder = scratch / f"{name} {cores} {shards}"
        arguments = STUDIES[name](folder)
        with held_to(cores):
            seconds[cores, shards] = snakemake(folder, *arguments, "--config", f"shards={shards}").seconds
    one, two, same = seconds.values()
    ratios = {"speed-up": one / two, "speed-up, same jobs": same / two}
    return {"study": name, "one core": one, "one core, same jobs": same, "two cores": two} | ratios


def plan(name: str, scratch: Path) -> dict[str, object]:
    dry_run = snakemake(scratch / "plans", "--dry-run", "--config", f"shards={SHARDS}", *PLANS[name])
    jobs = int(re.findall(r"^total +(\d+)", dry_run.output, re.MULTILINE)[0])
    floor = idle(scratch / "idle", jobs, "--dry-run")
    return {"study": name, "jobs": jobs, "seconds": dry_run.seconds, "floor": floor, "ratio": dry_run.seconds / floor}


def cut_into_shards(work: Path) -> None:
    def parts(whole):
        rows = np.array_split(np.arange(len(whole)), SHARDS)
        return ((f"{shard}-of-{SHARDS}", whole.take(own, axis=0)) for shard, own in enumerate(rows))

    for name, tests in parts(pd.read_parquet(work / "pea_shards/0-of-1.parquet")):
        tests.to_parquet(work / f"pea_shards/{name}.parquet", index=False)
    whole = load(Tally, work / "obc_tally")
    for name, rows in parts(pd.read_parquet(work / "obc_screen/0-of-1.parquet")):
        rows.to_parquet(work / f"obc_screen/{name}.parquet", index=False)
        tally = Tally(whole.n_best, whole.n_by_gain)
        for size, sets in rows.groupby("size"):
            tally.add(size, sets, "model")
        save(tally, work / "obc_tallies" / name)
    folds = load(list, work / "obc_folds/0-of-1")
    for shard in range(SHARDS):
        save(folds[shard : shard + 1], work / f"obc_folds/{shard}-of-{SHARDS}")
    for step, kind in ("obc_refined", pd.DataFrame), ("obc_shuffled", np.ndarray):
        for name, part in parts(load(kind, work / step / "0-of-1")):
            save(part, work / step / name)


def gathering(folder: Path) -> pd.DataFrame:
    targets = {"pea": "pea.tsv", "obc_select": "obc_all", "obc": "obc.tsv"}
    few = snakemake(folder, "--notemp", "--config", "shards=1").jobs.assign(shards=1)
    cut_into_shards(folder / "results/disease_vs_healthy/work")
    # Settings that give every step of OBC all the shards.
    large = "obc={candidates: 500, refine: 1000, sampler: nuts, shuffles: 2000, folds: 2000}"
    settings = ["--config", f"shards={SHARDS}", large]
    for rule, target in targets.items():
        arguments = [f"results/disease_vs_healthy/{target}", "--force", "--notemp", "--allowed-rules", rule]
        many = snakemake(folder, *arguments, *settings).jobs.assign(shards=SHARDS)
    return pd.concat([few, many]).query("rule in @targets").sort_values(["rule", "shards"])


def run() -> Iterator[tuple[str, pd.DataFrame]]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield (
            "Seconds to plan `shards: 2000`",
            pd.DataFrame([plan(name, scratch) for name in PLANS]).round(1),
        )
        yield "Gathering", gathering(scratch / "many")
        yield "Seconds on one and two cores", pd.DataFrame([speed_up(name, scratch) for name in STUDIES]).round(2)

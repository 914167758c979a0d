"""OBC: its errors on new samples, and those of other ways to choose genes.

Each run gives `analyse` the raw counts of 6 + 6, 25 + 25 or two thirds of a task's samples, with default settings but
for the label shuffles, which affect only `fdr`. The samples of all other subjects are then classified. Errors are the
mean of the two classes' rates. Each task has 8, 5 and 3 runs at the three sizes, and a size that would leave under 8
samples of a class is left out.

**The constants of the method were tuned on GSE68086.** Its tasks here are tumour v healthy, lung v brain and pancreas,
and breast v colon and pancreas. The others are NASH v NAFL in both liver cohorts, fibrosis in `liver_govaere`, left v
right colon, `kidney_paired` and yeast. The last two are easy, with errors near 0. They set no constant, but other
splits of them prompted a more cautious prior in the folds' regression.

**Best** is the first pair and the first triple of `obc.tsv`, and **gain most** those with a `delta_rank` of 1. The
held-out error is itself measured on as few as 24 samples, with a standard error of up to 0.1. That adds to every RMSE,
and lowers the share that the intervals seem to cover. `covered, allowing for that` widens each interval by it.

**Sets that pass** have `delta_fdr` < 0.05. Each is compared on the held-out samples with its subset of the lowest BEE,
both through `obc.predict`. At most 20 evenly spaced ones are taken from a run.

**The peers** get log2(CPM + 1) of the same genes, at the same upper-quartile depths. The lasso, abess (if installed)
and forward selection choose genes for a linear discriminant, and `largest t` averages the strongest genes. The second
table of peers gives them log(count + 20), as OBC's cautious reading has, which shows how much is owed to that alone.
"""

import numpy as np
import pandas as pd

from benchmarks import obc_common as common
from benchmarks.obc_peers import peers
from genesynergy import obc

OTHER_TUMOURS = "cancer_type in ['{}', 'Pancreas']"
TASKS = {
    "tumour v healthy": ("GSE68086",),
    "lung v others": ("GSE68086", OTHER_TUMOURS.format("GBM"), "cancer_type == 'Lung'"),
    "breast v others": ("GSE68086", OTHER_TUMOURS.format("CRC"), "cancer_type == 'Breast'"),
    "liver_govaere": ("liver_govaere",),
    "liver_govaere, fibrosis": ("liver_govaere", "fibrosis_stage < 2", "fibrosis_stage >= 2"),
    "liver_kozumi": ("liver_kozumi",),
    "colon, side": ("colon", "side == 'left'", "side == 'right'"),
    "kidney_paired": ("kidney_paired",),
    "yeast": ("yeast",),
}
RUNS = {"6 + 6": 8, "25 + 25": 5, "two thirds": 3}
FEWEST_HELD_OUT, MOST_PASSING = 8, 20


def per_class(cohort, trained):
    return np.bincount(cohort.labels) * 2 // 3 if trained == "two thirds" else int(trained.split()[0])


def one_run(name, trained, seed):
    """The sets that the report would headline, those that pass the test of synergy, and the peers' errors."""
    cohort = common.task(*TASKS[name])
    small, test = common.split(cohort, np.random.default_rng([seed, 17]), per_class(cohort, trained))
    results = common.search(small, shuffles=0)
    table = common.held_out(results, test)
    # The variance of a balanced error that is measured on the test samples.
    table["noise"] = table.eval("error * (1 - error)") * (1 / np.bincount(test.labels)).sum() / 4
    chosen = {"best": table.groupby("size").head(1), "gain most": table.query("delta_rank == 1")}
    sets = pd.concat(chosen, names=["sets", None]).reset_index("sets")
    parts = sets, passing(results, table, test), by_peers(results, chosen["best"], test)
    group = "GSE68086" if TASKS[name][0] == "GSE68086" else "others"
    return [part.assign(cohorts=group, task=name, trained=trained, run=f"{name} {trained} {seed}") for part in parts]


def passing(results, table, test):
    training, rows, passed = common.expressed(results), [], table.query("delta_fdr < 0.05")
    for _, row in passed.iloc[:: 1 + len(passed) // (MOST_PASSING + 1)].iterrows():
        genes = list(row.filter(regex="^gene_").dropna())
        subsets = [[gene for gene in genes if gene != left_out] for left_out in genes]
        subset = subsets[obc.screen(*training, subsets)["bee"].argmin()]
        calls = [obc.predict(*training, own, test.counts)["label"] for own in (genes, subset)]
        rows.append([row["kind"], *common.balanced_error(calls, test.labels)])
    return pd.DataFrame(rows, columns=["kind", "held", "subset"]).astype({"held": float, "subset": float})


def by_peers(results, best, test):
    counts, labels = common.expressed(results)
    old, new = (part[counts.columns].to_numpy(float) for part in (counts, test.counts))
    depth = np.quantile(old, 0.75, axis=1).mean()
    old, new = (part * depth / np.quantile(part, 0.75, axis=1, keepdims=True) for part in (old, new))
    scales = {"log2(CPM + 1)": old.sum(axis=1).mean() / 1e6, "log(count + 20)": 20}
    rows = []
    for scale, added in scales.items():
        data = np.log(old + added), labels.to_numpy(int), np.log(new + added)
        for size, held in zip(best["size"], best["held"], strict=True):
            errors = {name: common.balanced_error(peer(*data, size), test.labels) for name, peer in peers(size).items()}
            rows.append({"scale": scale, "size": size, "OBC": held, **errors})
    return pd.DataFrame(rows)


def honesty(sets):
    slack = 1.645 * np.sqrt(sets["noise"])
    below, above = sets["error"] - sets["error_low"], sets["error_high"] - sets["error"]
    gap = sets["held"] - sets["error"]
    row = {"runs": sets["run"].nunique(), "held-out": sets["held"].mean()} | sets[["error", "bee"]].mean().to_dict()
    row |= {f"RMSE of {name}": ((sets[name] - sets["held"]) ** 2).mean() ** 0.5 for name in ("error", "bee")}
    row["covered"] = gap.between(-below - 1e-9, above).mean()
    row["covered, allowing for that"] = gap.between(-np.hypot(below, slack), np.hypot(above, slack)).mean()
    return pd.Series(row)


def summary(rows, keys, function):
    return rows.groupby(keys, sort=False).apply(function, include_groups=False).reset_index().round(3)


def wins(rows):
    shares = {"better": rows.eval("held < subset"), "worse": rows.eval("held > subset")}
    counts = {"runs": rows["run"].nunique(), "sets": len(rows), "mean gain": rows.eval("subset - held").mean()}
    return pd.Series(counts | {name: own.mean() for name, own in shares.items()})


def run():
    runs = [
        one_run(name, trained, seed)
        for trained, count in RUNS.items()
        for name, spec in TASKS.items()
        if (np.bincount(common.task(*spec).labels) - per_class(common.task(*spec), trained)).min() >= FEWEST_HELD_OUT
        for seed in range(count)
    ]
    sets, passed, errors = (pd.concat(parts, ignore_index=True) for parts in zip(*runs, strict=True))
    ordered = sets.sort_values(["sets", "cohorts"], kind="stable")
    yield "Stated and held-out errors", summary(ordered, ["sets", "cohorts", "trained"], honesty)
    yield "The best sets, by task", summary(sets.query("sets == 'best'"), ["task"], honesty)
    yield "Sets that pass, against their best subset", summary(passed, ["cohorts"], wins)
    for scale, own in errors.groupby("scale", sort=False):
        cells = own.drop(columns=["scale", "run"]).groupby(["size", "cohorts", "trained", "task"], sort=False).mean()
        by_size = cells.groupby(["size", "cohorts", "trained"], sort=False).mean()
        overall = cells.groupby(["size", "cohorts"]).mean().assign(trained="all").set_index("trained", append=True)
        table = pd.concat([by_size, overall]).reset_index().sort_values(["size", "cohorts"], kind="stable")
        yield f"Held-out error of the best set, with peers on {scale}", table.round(3)

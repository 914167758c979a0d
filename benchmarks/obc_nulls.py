"""OBC where there is no synergy, or nothing at all, to find.

Each run gives `analyse` real counts, with default settings. Runs that ask only about synergy skip the label shuffles.
The method was tuned on GSE68086, and not on the other cohorts.

**Shuffled labels.** The true error of every set is 0.5. `first error` is that of the first row of `obc.tsv`, and
`lowest BEE` is over all rows. The paper's prior searches pairs only, and refines 20, as its chains run long.

**Depth alone.** Wild-type yeast is split at random, and one class keeps a tenth or a hundredth of its reads.

**A covariate alone.** Wild-type and Δsnf2 yeast stand in for two batches, with 80% of the cases in one and 80% of the
controls in the other. The batch is declared. Thousands of genes follow it, and none follows the class.

**One strong gene.** The labels are shuffled. One well-expressed gene has its values shuffled too, so that no other gene
can help it, and is then raised in the cases by three of its standard deviations. In `kidney_paired`, a tumour and its
normal tissue are a pair, and their labels are swapped at random.

**Ten spiked genes** are raised in the same way by two standard deviations, where they lie. Genes that are correlated
with one then truly help it, but a set with none of the ten is false.
"""

import numpy as np
import pandas as pd

from benchmarks import obc_common as common

PAPER = {"prior": "paper", "sizes": [2], "refine": 20, "refine_by_delta": 0, "shuffles": 0}


def no_signal(name, sizes, rng):
    cohort = common.task(name)
    if name == "kidney_paired":
        pairs = cohort.of(cohort.sheet["subject"].duplicated(keep=False).to_numpy())
        subjects = pd.factorize(pairs.sheet["subject"])[0]
        return pairs._replace(labels=pairs.labels ^ rng.integers(2, size=len(subjects))[subjects])
    rows = np.isin(range(len(cohort.labels)), rng.permutation(len(cohort.labels))[: sum(sizes)])
    return common.Cohort(cohort.counts[rows], rng.permutation(np.repeat([0, 1], sizes)))


def shuffled_labels(name, sizes, rng):
    return no_signal(name, sizes, rng), {}


def papers_prior(name, sizes, rng):
    return no_signal(name, sizes, rng), PAPER


def thinned(fold):
    def make(name, sizes, rng):
        yeast = common.task(name)
        counts = yeast.counts[yeast.labels == 0].sample(sum(sizes), random_state=rng)
        labels = np.repeat([0, 1], sizes)
        counts[labels == 1] = rng.binomial(counts[labels == 1], 1 / fold)
        return common.Cohort(counts, labels), {}

    return make


def covariate_alone(name, sizes, rng):
    cohort = common.split(common.task(name), rng, sizes)[0]
    labels = cohort.labels.copy()
    for batch in 0, 1:
        labels[rng.choice(np.flatnonzero(cohort.labels == batch), sizes[batch] // 5, replace=False)] = 1 - batch
    return common.Cohort(
        cohort.counts, labels, pd.DataFrame({"batch": np.where(cohort.labels, "b", "a")}, cohort.counts.index)
    ), {}


def spiked(cohort, rng, count, shift, alone):
    counts, sizes = cohort.counts.copy(), cohort.counts.sum(axis=1)
    genes = rng.choice(counts.columns[counts.median().between(100, 2000)], count, replace=False)
    for gene in genes:
        share = (counts[gene] / sizes).to_numpy()
        raised = np.exp(shift * np.log((counts[gene] + 0.5) / sizes).std() * cohort.labels)
        counts[gene] = ((rng.permutation(share) if alone else share) * sizes * raised).round().astype(int)
    return cohort._replace(counts=counts), genes


def nothing_run(design, name, sizes, seed):
    cohort, settings = NOTHING[design][0](name, sizes, np.random.default_rng([seed, 15]))
    table = common.search(cohort, **settings).obc
    return {
        "runs with fdr < 0.05": int((table["fdr"] < 0.05).any()) if table["fdr"].notna().any() else np.nan,
        "runs with delta_fdr < 0.05": int((table["delta_fdr"] < 0.05).any()),
        "runs with error_high < 0.5": int(table["error_high"][0] < 0.5),
        "first error": table["error"][0],
        "lowest BEE": table["bee"].min(),
    }


def spiked_run(count, name, sizes, seed):
    rng = np.random.default_rng([seed, 16])
    cohort, genes = spiked(no_signal(name, sizes, rng), rng, count, 3 if count == 1 else 2, alone=count == 1)
    table = common.search(cohort, shuffles=0).obc
    passed, has_one = table["delta_fdr"] < 0.05, table.filter(regex="^gene_").isin(genes).any(axis=1)
    return {
        "runs with delta_fdr < 0.05": int(passed.any()),
        "sets that pass": passed.sum(),
        "of which with no spiked gene": (passed & ~has_one).sum(),
    }


# Each design's maker, and its cohorts, class sizes and runs.
NOTHING = {
    "shuffled labels": (shuffled_labels, [("GSE68086", (6, 6), 10), ("liver_kozumi", (25, 25), 10)]),
    "the same, under the paper's prior": (papers_prior, [("GSE68086", (6, 6), 3)]),
    "a tenth of the depth": (thinned(10), [("yeast", (6, 6), 10), ("yeast", (20, 20), 5)]),
    "a hundredth of the depth": (thinned(100), [("yeast", (6, 6), 10), ("yeast", (20, 20), 5)]),
    "a covariate alone": (covariate_alone, [("yeast", (10, 10), 5), ("yeast", (40, 40), 5)]),
}
SPIKED = {
    1: [
        ("GSE68086", (25, 25), 20),
        ("liver_kozumi", (6, 6), 10),
        ("liver_kozumi", (45, 45), 10),
        ("colon", (70, 15), 20),
        ("kidney_paired", (23, 23), 10),
    ],
    10: [("GSE68086", (50, 50), 6), ("liver_kozumi", (45, 45), 6)],
}


def totals(one_run, design, name, sizes, runs):
    rows = pd.DataFrame(one_run(design, name, sizes, seed) for seed in range(runs))
    means = rows.filter(["first error", "lowest BEE"]).mean().round(3)
    return {"cohort": name, "samples": "{} + {}".format(*sizes), "runs": runs, **rows.sum(min_count=1), **means}


def run():
    for count, heading in (1, "One strong gene"), (10, "Ten spiked genes"):
        yield heading, pd.DataFrame(totals(spiked_run, count, *cell) for cell in SPIKED[count])
    rows = [{"design": key} | totals(nothing_run, key, *cell) for key, (_, cells) in NOTHING.items() for cell in cells]
    yield "Nothing to find", pd.DataFrame(rows)

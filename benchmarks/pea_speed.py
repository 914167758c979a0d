"""PEA: speed.

Each case runs in a new process on one thread. Core-seconds include compilation and the null fit, but not imports or
reading data. The scans are of 2,541 DE genes against hsa04611 on GSE68086 (274 samples, 73 members).

The plain version builds ∂V/∂δ as an N × N matrix for each permutation, as the authors' program does. It and SKAT are
timed on a few tests and scaled up.

The last table is simulated. Its baseline is one logistic regression in statsmodels for each gene, with a term for
gene × the members' mean and no resampling, timed on 50 genes and scaled up.
"""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.data import platelets
from benchmarks.measuring import apart, peak_megabytes, timed
from benchmarks.pea_common import platelet_cohort, skat
from genesynergy import pea
from genesynergy.numerics.columns import unit_interval
from genesynergy.pea import published_null
from genesynergy.simulate.pea_outcomes import Draw, simulated_cohort

GENES, RESAMPLES = 2541, 50_000


def real_scan(method, early_stop, genes):
    cohort, y = platelet_cohort("hsa04611"), platelets().labels
    arguments = y, cohort.genes[:, np.arange(genes) % cohort.genes.shape[1]], cohort.pathway, cohort.covariates, method
    return timed(lambda: pea.scan(*arguments, early_stop=early_stop))[1] * GENES / genes


def null_fit():
    cohort = platelet_cohort("hsa04611")
    pathway, fixed = unit_interval(cohort.pathway), np.column_stack([cohort.covariates, np.ones(len(cohort.pathway))])
    return published_null.fit(platelets().labels, fixed, pathway, "two_way"), pathway


def plain_version():
    (null, pathway), random = null_fit(), np.random.default_rng(0)

    def statistic(gene):
        derivative = np.outer(gene, gene) * (1 + pathway @ pathway.T)
        diagonal = np.diag(2 * np.sinh(null.eta) * (derivative @ null.alpha))
        return null.residual @ (null.tau * derivative + diagonal) @ null.residual / 2

    gene = random.random(len(pathway))
    return timed(lambda: [statistic(random.permutation(gene)) for _ in range(1000)])[1] / 1000 * GENES * RESAMPLES


def skat_scan(adjust, genes):
    cohort = platelet_cohort("hsa04611")
    outcomes = np.tile(platelets().labels[:, None], genes).astype(float)
    return skat(Draw(np.random.default_rng(0), cohort, genes), cohort, outcomes, adjust=adjust)[1] / genes * GENES


def simulated_scan(samples, genes, members):
    from statsmodels.discrete.discrete_model import Logit

    random = np.random.default_rng(0)
    cohort = simulated_cohort(random, samples, members, genes)
    activity = cohort.pathway.mean(axis=1)
    y = (activity + random.logistic(size=samples) > 0).astype(float)

    def regressions(count):
        shared = np.column_stack([y**0, cohort.covariates, activity])
        designs = (np.column_stack([shared, gene, gene * activity]) for gene in cohort.genes.T[:count])
        return [Logit(y, design).fit(disp=0).pvalues for design in designs]

    row = {"samples": samples, "genes": genes, "members": members}
    for method in "interaction", "coupling":
        row[method] = timed(partial(pea.scan, y, cohort.genes, cohort.pathway, cohort.covariates, method))[1]
    regressions(1)
    return row | {"statsmodels": timed(partial(regressions, 50))[1] * genes / 50, "peak MB": peak_megabytes()}


def run():
    seconds = {
        "interaction (the default)": apart(real_scan, "interaction", True, GENES),
        "interaction, no early stop, scaled up from a tenth": apart(real_scan, "interaction", False, GENES // 10),
        "coupling": apart(real_scan, "coupling", True, GENES),
        "SKAT": apart(skat_scan, False, 200),
        "SKAT with its default small-sample adjustment": apart(skat_scan, True, 3),
        "published": apart(real_scan, "published", True, GENES),
        "published, all 50,000 permutations": apart(real_scan, "published", False, GENES),
        "published, plain version": apart(plain_version),
    }
    table = pd.DataFrame(seconds.items(), columns=["scan", "core-seconds"])
    yield "2,541 genes against hsa04611", table.assign(**{"SKAT ÷ this": seconds["SKAT"] / table["core-seconds"]})

    shapes = [(100, 50, 20), (200, 1000, 30), (200, 10_000, 30), (200, 1000, 500), (3000, 500, 30)]
    yield "Core-seconds by size", pd.DataFrame([apart(simulated_scan, *shape) for shape in shapes])

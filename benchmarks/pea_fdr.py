"""PEA: false discoveries in a whole scan, and the tail that they rest on.

Each scan has the real expression of hsa04611 (GSE68086, 274 samples) and 200 simulated genes that correlate with its
score. For `interaction`, four of them interact with the score, and the others only differ by class, by 0.5 SD.
For `coupling`, the labels are drawn first, from age and the score, and four genes follow the score in the controls
only. The false discovery proportion (FDP) is averaged over 1,500 scans.

The p-values of `interaction` below 50 / resamples come from a saddlepoint tail. To check it, strong interactions
through three members get a p-value from the default 10,000 resamples, and another from counting among up to 500,000.
Only those with a tail p-value from 2e-5 to 1e-3 are compared, as smaller ones cannot be counted.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.pea_common import default_test, platelet_cohort
from genesynergy import pea
from genesynergy.numerics.columns import Matrix, standardise
from genesynergy.numerics.fdr import benjamini_hochberg
from genesynergy.simulate.pea_outcomes import Cohort, Draw

SCANS, GENES, PLANTED = 1500, 200, 4


def planted_scan(random: np.random.Generator, cohort: Cohort, genes: int, planted: int) -> tuple[Matrix, Matrix]:
    """One outcome, and genes that correlate with the pathway. The first `planted` interact with its score.

    The others differ between the classes. They are normal with one variance, so they add to the logit linearly.
    """
    score = pea.pathway_score(cohort.pathway)
    values = random.uniform(-0.5, 0.5, genes) * score[:, None] + random.normal(size=(len(score), genes))
    drivers = values[:, :planted].sum(axis=1)
    logit = 0.5 * standardise(cohort.covariates)[:, 0] + 0.7 * score + drivers * (0.3 + 1.2 * score)
    y = (random.random(len(score)) < expit(logit)).astype(float)
    values[:, planted:] += 0.5 * y[:, None] * random.choice([-1, 1], genes - planted)
    return y, values


def coupled_scan(random: np.random.Generator, cohort: Cohort, genes: int, planted: int) -> tuple[Matrix, Matrix]:
    score = pea.pathway_score(cohort.pathway)
    y = (random.random(len(score)) < expit(0.5 * standardise(cohort.covariates)[:, 0] + 0.7 * score)).astype(float)
    values = random.uniform(-0.5, 0.5, genes) * score[:, None] + random.normal(size=(len(score), genes))
    values[:, :planted] += 0.6 * ((1 - y) * score)[:, None]
    return y, values + 0.5 * y[:, None] * random.choice([-1, 1], genes)


def discoveries(random, cohort, method, make):
    rows = []
    for seed in range(SCANS):
        y, genes = make(random, cohort, GENES, PLANTED)
        fdr = benjamini_hochberg(pea.scan(y, genes, cohort.pathway, cohort.covariates, method, seed)["p_value"])
        for asked in (0.05, 0.1, 0.2):
            true, false = np.sum(fdr[:PLANTED] <= asked), np.sum(fdr[PLANTED:] <= asked)
            rows.append({"FDR asked": asked, "FDP": false / max(true + false, 1), "found": true / PLANTED})
    summary = {"mean FDP": ("FDP", "mean"), "its standard error": ("FDP", "sem"), "share found": ("found", "mean")}
    return pd.DataFrame(rows).groupby("FDR asked", as_index=False).agg(**summary)


def tail(random, cohort, classes, offset):
    draw = Draw(random, cohort, 200)
    outcomes = draw.outcomes(offset + draw.plus(draw.gene * draw.some(3), 1))
    smooth = default_test(cohort, outcomes, draw.gene)
    kept = np.flatnonzero((smooth > 2e-5) & (smooth < 1e-3))[:30]
    ratio = smooth[kept] / default_test(cohort, outcomes[:, kept], draw.gene[:, kept], 1, resamples=500_000)
    return {
        "classes": classes,
        "tests": len(kept),
        "lowest": ratio.min(),
        "median": np.median(ratio),
        "highest": ratio.max(),
    }


def run():
    random, cohort = np.random.default_rng(2019), platelet_cohort("hsa04611")
    for method, make in ("interaction", planted_scan), ("coupling", coupled_scan):
        yield f"False discovery proportion of `{method}`", discoveries(random, cohort, method, make)
    rows = [tail(random, cohort, "balanced", 0), tail(random, cohort, "about 5 to 1", 2.2)]
    yield "Tail p-value over counted p-value", pd.DataFrame(rows)

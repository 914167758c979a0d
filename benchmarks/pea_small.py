"""PEA: `interaction` in the smallest classes.

Samples are picked at random from GSE68086, with hsa04611 and random DE genes. Outcomes have exactly the class sizes
given, and otherwise follow the nulls of [pea_level](pea_level.md): half have main effects only, and half curvature in
the gene. Rates are among the tests that have a p-value. Power is at α = 0.05, among all tests, for a strong
interaction: 1.5 logits for each SD of gene × pathway score.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.pea_common import default_test, platelet_cohort, rates
from genesynergy.simulate.pea_outcomes import NULLS, Cohort, Draw

SIZES = [(5, 5), (10, 10), (15, 15), (25, 25), (50, 50), (5, 95), (10, 90), (15, 85), (25, 75)]
ROUNDS, PER_ROUND = 8, 496


def with_cases(draw, logit, cases):
    """Outcomes given their number of cases. The intercept then has no effect, so it is set to waste few draws."""
    for _ in range(30):
        logit = logit + 4 * (cases / len(logit) - expit(logit).mean(axis=0))
    outcomes = draw.outcomes(logit)
    while len(wrong := np.flatnonzero(outcomes.sum(axis=0) != cases)):
        outcomes[:, wrong] = draw.random.random((len(logit), len(wrong))) < expit(logit[:, wrong])
    return outcomes


def measure(random, whole, cases, controls):
    null, strong = [], []
    for seed in range(ROUNDS):
        picked = random.choice(len(whole.pathway), cases + controls, replace=False)
        cohort = Cohort(*(part[picked] for part in whole))
        cohort = cohort._replace(genes=cohort.genes[:, np.mean(cohort.genes > 0, axis=0) > 0.5])
        scenario = NULLS[["main effects only", "curvature in the gene"][seed % 2]]
        draw = Draw(random, cohort, PER_ROUND, scenario.correlation)
        null.append(default_test(cohort, with_cases(draw, scenario.logit(draw), cases), draw.gene, seed))
        draw = Draw(random, cohort, 48)
        outcomes = with_cases(draw, draw.plus(draw.gene * draw.score, 1.5), cases)
        strong.append(default_test(cohort, outcomes, draw.gene, seed, resamples=1000))
    return {
        "cases": cases,
        "controls": controls,
        **rates(np.concatenate(null)),
        "power": np.mean(np.array(strong) <= 0.05),
    }


def run():
    random, whole = np.random.default_rng(2019), platelet_cohort("hsa04611")
    yield "Level and power by class size", pd.DataFrame(measure(random, whole, *sizes) for sizes in SIZES)

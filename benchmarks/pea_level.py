"""PEA: false positives of `interaction`, with outcomes drawn from a logistic model.

Outcomes are simulated from a logit with no gene × pathway term, each with its own gene. The base logit is
0.5 age + gene + 0.7 pathway score, and each null adds 0.6 of one standardised term or changes the base; see `NULLS` in
`workflow/genesynergy/simulate/pea_outcomes.py`. Real expression is GSE68086's (274 samples, a random DE gene, and
hsa04611, GO:0022626 and hsa04666 in turn). Simulated expression is 100 samples and 30 members, drawn anew for each
thousand outcomes. Settings are the defaults. Rates are among the tests that have a p-value.

With 9,000 outcomes, the standard errors of an exact test's rates are 0.002 at α = 0.05 and 0.0003 at α = 0.001.
[pea_nulls](pea_nulls.md) has both default tests under nulls of other kinds.
"""

from itertools import cycle, islice

import numpy as np
import pandas as pd

from benchmarks.data import platelets
from benchmarks.pea_common import default_test, platelet_cohort, rates
from genesynergy import pea
from genesynergy.pea import kernels, lrt
from genesynergy.simulate.pea_outcomes import NULLS, Draw, null_data, simulated_cohort

ROUNDS, PER_ROUND = 9, 1000
PATHWAYS = ["hsa04611", "GO:0022626", "hsa04666"]


def level(cohorts, data, **options):
    p_values = [default_test(cohort, *data(cohort), seed, **options) for seed, cohort in enumerate(cohorts)]
    return rates(np.concatenate(p_values))


def as_fitted(random, cohort):
    """Outcomes from each gene's regression of the real labels on it, the covariates and three components."""
    draw = Draw(random, cohort, PER_ROUND)
    shared = np.column_stack([cohort.covariates, kernels.features(draw.members, "linear", 3), np.ones(len(draw.gene))])
    designs = (np.column_stack([shared, gene]) for gene in draw.gene.T)
    logits = [design @ lrt.logistic(platelets().labels, design).coefficients for design in designs]
    return draw.outcomes(np.transpose(logits)), draw.gene


def exposed(random, cohort):
    """A 0/1 exposure that is commoner where the pathway is high, with a main effect."""
    draw = Draw(random, cohort, PER_ROUND)
    exposure = draw.outcomes(draw.score - 1)
    return draw.outcomes(0.5 * draw.age + exposure + 0.7 * draw.score), exposure


def published(random, cohort, null):
    outcomes, genes = null_data(random, cohort, null, 150)
    tests = [
        pea.scan(y, gene, cohort.pathway, cohort.covariates, "published", seed, resamples=2000)
        for seed, (y, gene) in enumerate(zip(outcomes.T, genes.T, strict=True))
    ]
    return {"null": null, **rates(pd.concat(tests)["p_value"])}


def run():
    random = np.random.default_rng(2019)
    real = list(islice(cycle(map(platelet_cohort, PATHWAYS)), ROUNDS))
    simulated = [simulated_cohort(random, 100) for _ in range(ROUNDS)]

    def under(null):
        return lambda cohort: null_data(random, cohort, null, PER_ROUND)

    rows = [{"null": null, **level(real, under(null))} for null in NULLS]
    rows.append({"null": "as fitted to the real labels", **level(real, lambda cohort: as_fitted(random, cohort))})
    yield "Real expression", pd.DataFrame(rows)
    yield "Simulated expression", pd.DataFrame({"null": null, **level(simulated, under(null))} for null in NULLS)

    rows = [
        {"test": f"{kernel} kernel", **level(real[:3], under("curvature in the pathway"), kernel=kernel)}
        for kernel in list(kernels.KERNELS)[1:]
    ]
    rows.append({"test": "0/1 exposure", **level(real[:6], lambda cohort: exposed(random, cohort))})
    yield "Other kernels, with curvature in the pathway, and an exposure, on real expression", pd.DataFrame(rows)
    yield "The published test on hsa04611", pd.DataFrame([published(random, real[0], "main effects only")]).iloc[:, :-1]

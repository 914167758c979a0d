"""PEA: the power of `interaction`, beside an oracle and SKAT.

The logit is 0.5 age + gene + 0.7 pathway score, plus a standardised interaction of the gene with the pathway score,
with three random members, or with all members under random signs. Real expression is GSE68086's, with a random DE gene
for each outcome. The oracle is told the true product, and score-tests it against a null with gene², score² and
age × score. Power is at α = 0.05, from at most 2,048 resamples.

The first table has an effect of 0.6.

The second has the effect at which the oracle has about 80% power, and 400 outcomes a row. Each test's threshold is set
on 1,000 outcomes with main effects only, so that all have a true size of 0.05 there. SKAT 2 (R) tests the gene × member
products with a linear kernel and no small-sample adjustment. Its null is the oracle's or, where it is `guarded`, also
has the squares and products of the pathway's three leading components. A difference between two tests in one row has a
standard error of about 0.03.

The third gives the rates at a nominal 0.05 with no interaction, from 300 outcomes each. The LRT is read from its χ²
table even where its full model separates the classes, as it mostly does with this many members.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from benchmarks.data import platelets
from benchmarks.pea_common import default_test, oracle, platelet_cohort, skat
from genesynergy.numerics.columns import standardise
from genesynergy.pea import lrt
from genesynergy.simulate.pea_outcomes import NULLS, Draw, simulated_cohort

RESAMPLES = 2048
# What the gene is multiplied by. The last is, for each repeat, the sum of all members with random signs.
INTERACTIONS = {
    "pathway score": lambda draw: draw.score,
    "three members": lambda draw: draw.some(3),
    "all members, mixed signs": lambda draw: standardise(
        draw.members @ draw.random.choice([-1, 1], (draw.members.shape[1], draw.gene.shape[1]))
    ),
}


def interacting(random, cohort, through, effect, count):
    draw = Draw(random, cohort, count)
    term = draw.gene * INTERACTIONS[through](draw)
    return draw, draw.outcomes(draw.plus(term, effect)), term


def against_oracle(random, pathway, through):
    cohort, ours, theirs = platelet_cohort(pathway), [], []
    for seed in range(2):
        draw, outcomes, term = interacting(random, cohort, through, 0.6, 256)
        ours.extend(default_test(cohort, outcomes, draw.gene, seed, resamples=RESAMPLES) <= 0.05)
        theirs.extend(oracle(draw, cohort, outcomes, term) <= 0.05)
    powers = {"default": np.mean(ours), "oracle": np.mean(theirs), "ratio": np.mean(ours) / np.mean(theirs)}
    return {"through": through, "pathway": pathway, "outcomes": len(ours), **powers}


def effect_for_oracle(random, cohort, through):
    """By bisection."""
    low, high = 0.4, 2.5
    for _ in range(5):
        effect = np.sqrt(low * high)
        draw, outcomes, term = interacting(random, cohort, through, effect, 300)
        low, high = (effect, high) if np.mean(oracle(draw, cohort, outcomes, term) <= 0.05) < 0.8 else (low, effect)
    return np.sqrt(low * high)


def likelihood_ratio(draw, cohort, outcomes):
    fixed = np.column_stack([cohort.covariates, np.ones(len(outcomes))])
    tests = [
        lrt.test(y, gene[:, None], draw.members, fixed)[0] for y, gene in zip(outcomes.T, draw.gene.T, strict=True)
    ]
    return chdtrc(*pd.concat(tests)[["df", "statistic"]].to_numpy(float).T)


def all_tests(draw, cohort, outcomes):
    p_values = {
        "default": default_test(cohort, outcomes, draw.gene, resamples=RESAMPLES),
        "SKAT, guarded": skat(draw, cohort, outcomes, "guarded")[0],
        "SKAT": skat(draw, cohort, outcomes)[0],
    }
    return pd.DataFrame(p_values).fillna(1)


def at_equal_size(random, name, cohort):
    draw = Draw(random, cohort, 1000)
    thresholds = all_tests(draw, cohort, draw.outcomes(draw.base)).quantile(0.05)
    for through in INTERACTIONS:
        effect = effect_for_oracle(random, cohort, through)
        draw, outcomes, term = interacting(random, cohort, through, effect, 400)
        powers = (all_tests(draw, cohort, outcomes) <= thresholds).mean()
        told = np.mean(oracle(draw, cohort, outcomes, term) <= 0.05)
        yield {"expression": name, "through": through, "effect": round(effect, 2), "oracle": told, **powers}


def sizes(random, cohort, null):
    draw = Draw(random, cohort, 300, NULLS[null].correlation)
    outcomes = draw.outcomes(NULLS[null].logit(draw))
    tests = all_tests(draw, cohort, outcomes)
    tests["SKAT, linear null"] = skat(draw, cohort, outcomes, "linear")[0]
    tests["LRT"] = likelihood_ratio(draw, cohort, outcomes)
    return {"null": null, **(tests <= 0.05).mean()}


def run():
    random = np.random.default_rng(2019)
    rows = [against_oracle(random, pathway, through) for through in INTERACTIONS for pathway in platelets().pathways]
    yield "Against the oracle", pd.DataFrame(rows)

    cohorts = {"100 samples, 30 members": simulated_cohort(random, 100)}
    cohorts |= {name: platelet_cohort(name) for name in ("hsa04666", "hsa04611", "GO:0022626")}
    table = pd.DataFrame(row for name, cohort in cohorts.items() for row in at_equal_size(random, name, cohort))
    yield "At equal true size", table

    nulls = ["main effects only", "curvature in the pathway", "product of two components"]
    yield "Size on hsa04666", pd.DataFrame(sizes(random, cohorts["hsa04666"], null) for null in nulls)

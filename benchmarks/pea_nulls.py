"""PEA: false positives of both default tests, under nulls that their models do not mirror.

Samples are picked at random from a real cohort, with a real pathway: hsa04611 in GSE68086, and Hallmark's fatty acid
metabolism in the liver and its oxidative phosphorylation in the kidney. The constants were chosen on GSE68086 alone.
Cases are drawn with log odds of 0.7 × pathway score + 0.5 × age. Outside genes are then made from the score, the class
and noise, in the way that the row names; `benchmarks/pea_studies.py` has each formula. `real genes` are the cohort's
own. Each study goes through `pea.scan` with default settings and age as a covariate. The hidden factor is allowed for
through `background`, low counts and depth through `depths`, and pairs and batches as a categorical covariate.

Each cell gives the shares with p ≤ 0.05 and p ≤ 0.001, among the tests that have a p-value, of 40 studies × 200 genes.
An exact test's standard errors would be 0.0025 and 0.0004 if the genes were independent, and are larger as they share
their samples. Fisher's z compares the gene's two correlations with the score, as DGCA does.

A cell is empty where the genes are no null for `interaction`. If a gene follows the score and its noise is skewed or
differs by class, the log odds truly hold a gene × score term.
"""

import numpy as np
import pandas as pd

from benchmarks.pea_studies import NULLS, Maker, source

STUDIES, GENES = 40, 200
SIZES = [("GSE68086", 16, 16), ("GSE68086", 50, 50), ("GSE68086", 152, 40)]
SIZES += [("liver_kozumi", 48, 48), ("kidney_paired", 24, 56)]


def shares(p_values):
    tested = pd.Series(np.concatenate(p_values) if p_values else [], dtype=float).dropna()
    return f"{np.mean(tested <= 0.05):.3f}, {np.mean(tested <= 0.001):.4f}" if len(tested) else ""


def row(random, null, cohort, controls, cases):
    studies = [NULLS[null](Maker(random, source(cohort), controls, cases, GENES)) for _ in range(STUDIES)]
    interaction = [study.p_values("interaction", seed) for seed, study in enumerate(studies) if not study.slopes_only]
    coupling = [study.p_values("coupling") for study in studies]
    return {
        "null": null,
        "interaction": shares(interaction),
        "coupling": shares(coupling),
        "Fisher's z": shares([study.fisher() for study in studies]),
        "interaction: with a p-value": np.isfinite(interaction).mean().round(2) if interaction else None,
        "coupling: with a p-value": np.isfinite(coupling).mean().round(2),
    }


def run():
    random = np.random.default_rng(2019)
    for cohort, controls, cases in SIZES:
        rows = [row(random, null, cohort, controls, cases) for null in NULLS]
        yield f"{cohort}, {controls} controls and {cases} cases", pd.DataFrame(rows)

"""PEA: the power of `coupling`, and what the pathway's own score prevents.

The studies are those of [pea_nulls](pea_nulls.md). In the first table each gene correlates 0.7 with the pathway's score
in the controls and not at all in the cases, and is shifted between the classes. Power is at α = 0.05, among all tests
of 100 studies × 40 genes. The labels are either random, or drawn with log odds of 0.7 × score + 0.5 × age. In the
second case a part of any change in slope could be a curve that both classes share, and `coupling` does not count that
part. Fisher's z does, which is why it fails the nulls with a threshold or a plateau.

The second table draws the classes further apart on the score, by multiplying those log odds. Where their scores hardly
overlap, a gene that reaches a plateau between the classes gives the same data as a gene that is uncoupled in one.

In the third, one factor moves every gene of the study. It moves the 200 tested genes only in the cases, and they have
nothing to do with the pathway. The hits are those at FDR 0.05, as a mean over 40 studies.
"""

import numpy as np
import pandas as pd

from benchmarks.pea_studies import Maker, source
from genesynergy import pea
from genesynergy.numerics.fdr import benjamini_hochberg

ROWS = [(10, 1), (15, 1), (25, 1), (50, 1), (50, 3), (100, 1)]


def rejected(studies, method):
    return np.mean(
        [(study.fisher() if method == "Fisher's z" else study.p_values(method)) <= 0.05 for study in studies]
    )


def effective(studies):
    scans = (pea.scan(each.y, each.genes[:, 0], each.pathway, each.covariates, "coupling") for each in studies)
    return round(pd.concat(scans)["effective_samples"].median())


def power(random, cohort, size, shift, dependence):
    studies = [Maker(random, source(cohort), size, size, 40, dependence).coupled(shift) for _ in range(100)]
    about = {"cohort": cohort, "labels": "from the score" if dependence else "random", "samples": f"{size} + {size}"}
    powers = {method: rejected(studies, method) for method in ("coupling", "Fisher's z")}
    powers["interaction"] = rejected(studies[:20], "interaction")
    return about | {"shift, in SD": shift, "effective samples": effective(studies[:20])} | powers


def apart(random, dependence):
    makers = [Maker(random, source("GSE68086"), 50, 50, 100, dependence) for _ in range(40)]
    coupled, plateaus = [maker.coupled(1) for maker in makers], [maker.plateau() for maker in makers]
    gaps = [maker.score[maker.y == 1].mean() - maker.score[maker.y == 0].mean() for maker in makers]
    about = {
        "log odds ×": dependence,
        "gap in the score, in SD": np.mean(gaps),
        "effective samples": effective(coupled),
    }
    return about | {"power": rejected(coupled, "coupling"), "level under a plateau": rejected(plateaus, "coupling")}


def unrelated_hits(random, method):
    row = {"test": method}
    for name, told in ("ordinary score", False), ("own score", True):
        studies = (Maker(random, source("GSE68086"), 100, 100, 200).hidden_factor(told) for _ in range(40))
        scans = (pea.scan(s.y, s.genes, s.pathway, s.covariates, method, resamples=1000, **s.options) for s in studies)
        row[name] = np.mean([np.sum(benjamini_hochberg(scan["p_value"]) < 0.05) for scan in scans])
    return row


def run():
    random = np.random.default_rng(2019)
    rows = [power(random, "GSE68086", *row, dependence) for dependence in (0, 1) for row in ROWS]
    rows += [power(random, "liver_kozumi", size, 1, dependence) for dependence in (0, 1) for size in (15, 49)]
    yield "Power (for `interaction`, of the first 20 studies)", pd.DataFrame(rows)
    yield (
        "Classes that lie apart on the score, 50 + 50",
        pd.DataFrame(apart(random, times) for times in (0, 1, 2, 4, 16)),
    )
    rows = [unrelated_hits(random, method) for method in ("interaction", "coupling")]
    yield "Hits from a study-wide factor, 100 + 100", pd.DataFrame(rows)

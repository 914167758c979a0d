"""Study-wide factors, and what is left of a pathway without them: its own score.

Where one factor moves most genes, the first component of any set of genes is that factor, and a hit for one pathway
would be a hit for all. A factor counts for a pathway only by what it does to the genes outside that pathway.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genesynergy.numerics.columns import Matrix, by_class, standardise, winsorise
from genesynergy.pea import kernels
from genesynergy.quality.components import TINY, leading

# Factors are averages over genes, and an even sample of this many gives them as well as all.
MOST_GENES = 4000
# A factor must stand clear of what independent genes can reach (the Marchenko-Pastur edge). Below this share of the
# variance, it does not take over the first component of a random set of the usual 50 genes.
OVER_NOISE, LEAST_SHARE = 1.25, 0.02
# A factor costs `coupling` one degree of freedom in each class, so the smaller class needs this many samples for it.
SAMPLES_A_FACTOR, MOST_FACTORS = 7, 8


class StudyFactors(NamedTuple):
    """`values` (samples × genes) have variance 1 within the classes; `loadings` are their correlations with factors."""

    values: Matrix
    genes: pd.Index
    loadings: Matrix
    freedom: int

    @classmethod
    def of(cls, expression: pd.DataFrame, y: Matrix, covariates: Matrix) -> "StudyFactors":
        """The leading components of what the class and the covariates leave."""
        sampled = expression.iloc[:, :: -(-expression.shape[1] // MOST_GENES) or 1]
        values = standardise(winsorise(sampled.to_numpy(float)))
        design = standardise(np.column_stack([y, covariates]))
        residuals = values - design @ (np.linalg.pinv(design) @ values)
        scale = np.where(residuals.std(axis=0) > TINY**0.5, residuals.std(axis=0), np.inf)
        number = min(int(min(y.sum(), len(y) - y.sum())) // SAMPLES_A_FACTOR, MOST_FACTORS)
        left = leading(residuals / scale, max(number, 1))[0][:, :number]
        loadings = (residuals / scale).T @ left / np.sqrt(len(y))
        return cls(values / scale, sampled.columns, loadings, max(len(y) - 1 - np.linalg.matrix_rank(design), 1))

    def outside(self, members: pd.Index | list[str]) -> Matrix:
        """Samples × the factors that are study-wide among the other genes, each with variance 1."""
        others = ~self.genes.isin(members)
        loadings, count = self.loadings * others[:, None], max(others.sum(), 1)
        edge = (self.freedom**-0.5 + count**-0.5) ** 2
        wide = np.square(loadings).sum(axis=0) / count > max(OVER_NOISE * edge, LEAST_SHARE)
        return standardise(self.values @ loadings[:, wide])


class OwnScore(NamedTuple):
    """`members` are without the factors, and `score` is their sum under `weights`, at variance 1.

    `ordinary` is the score with the factors left in, and `share` the part of it that they do not explain.
    """

    members: Matrix
    score: Matrix
    weights: Matrix
    ordinary: Matrix
    share: float


def own_score(pathway: Matrix, factors: Matrix, y: Matrix, rescale: bool = True) -> OwnScore:
    """The first component of the members, after their regression on the factors within the classes."""
    members = kernels.members(pathway, rescale)
    score = ordinary = standardise(kernels.features(members, "linear", 1))[:, 0]
    share = 1.0
    if factors.shape[1]:
        solver, centred = np.linalg.pinv(by_class(factors, y)), by_class(ordinary, y)
        rest = centred - by_class(factors, y) @ (solver @ centred)
        share = float(rest @ rest / (centred @ centred + TINY))
        members = members - (factors - factors.mean(axis=0)) @ (solver @ members)
        score = standardise(kernels.features(members, "linear", 1))[:, 0]
    weights = score @ members
    return OwnScore(members, score, weights / (np.linalg.norm(weights) or 1), ordinary, share)

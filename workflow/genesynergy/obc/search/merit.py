"""The evidence that a set will classify new samples well. Sets are ranked by it, and folds turn it into an error."""

from math import comb, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.obc.model import algebra
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.first_pass import BLOCK
from genesynergy.obc.model.moments import pick


def discounted(separations: NDArray, size: int, n_genes: int, n_samples: int) -> NDArray:
    """What is left of separations once luck has had its share, in a choice among all sets of `n_genes`.

    A set's likelihood ratio statistic is about n log(1 + s²), and the best of M sets gains 2 log M by chance.
    """
    luck = np.float32(np.exp(-2 * log(max(comb(n_genes, size), 1)) / n_samples))
    return np.sqrt(np.maximum((1 + separations * separations) * luck - 1, 0))


class Distance(NamedTuple):
    """The Mahalanobis length of the genes' `effects` in each set (size × sets), under one matrix of `correlations`."""

    correlations: NDArray
    effects: NDArray

    def __call__(self, sets: NDArray) -> NDArray[np.float32]:
        return np.concatenate(
            [self._of(block) for block in np.array_split(sets, 1 + sets.shape[1] // (2 * BLOCK), axis=1)]
        )

    def _of(self, sets: NDArray) -> NDArray[np.float32]:
        one, flat, width = np.ones(1, np.float32), self.correlations.ravel(), len(self.effects)
        matrix = algebra.triangle(
            len(sets), lambda i, j: flat.take(sets[i] * width + sets[j], mode="clip") if j < i else one
        )
        standardised = algebra.solve_lower(algebra.cholesky(matrix), pick(self.effects, list(sets)))
        return np.sqrt(algebra.dot(standardised, standardised))


class Merit:
    """The larger of a set's cautious separation and its discounted first pass. `n_genes` could have been chosen."""

    def __init__(self, model: Model, n_genes: int) -> None:
        own = model.cautious
        self._cautious = Distance(own.correlations(model.cautious_genes), own.separations * np.sign(own.difference))
        self._choice = n_genes, len(model.training.labels)

    def __call__(self, sets: NDArray, separations: NDArray) -> NDArray[np.float32]:
        return np.maximum(self._cautious(sets), discounted(separations, len(sets), *self._choice))

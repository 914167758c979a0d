"""A closed-form stand-in for the BEE, on log counts. Its cost does not grow with the samples."""

from itertools import combinations
from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Array, Vector, cholesky, dot, log_determinant, namespace, triangle
from genesynergy.obc.model.moments import Genes, Moments, gather
from genesynergy.obc.model.priors import Outline, Prior, sampling_covariance
from genesynergy.obc.search.sets import Sets, rank

# Sets to score at once: few enough for the work to stay in a core's cache.
BLOCK = 8192
MOST_SUBSETS = 2**21


def separation(moments: Moments, prior: Prior) -> Array:
    """How far apart the classes' predictive normals lie, on the scale on which the error is Φ(−separation).

    With δ the shrunk class difference and C the mean of the covariances C₀ and C₁, its square is
    ¼ δᵀC⁻¹δ + ¾ log(|C| / √(|C₀||C₁|)). That is exact for equal covariances. It is twice Bhattacharyya's distance but
    for the ¾, which matches the error of normals that differ only in variance or correlation.
    """
    xp, size = namespace(moments.difference[0]), len(moments.members)
    outline = prior.outline(moments)
    (control, case), difference = outline.covariances, shrunk_difference(moments, outline)
    root = cholesky(triangle(size, lambda i, j: 0.5 * (control[i][j] + case[i][j])))
    standardised = algebra.solve_lower(root, difference)
    # A new sample also carries the uncertainty of its class's mean.
    widening = 1 + (1 / moments.sizes[0] + 1 / moments.sizes[1]) / 2
    shape = 2 * log_determinant(root) - log_determinant(cholesky(control)) - log_determinant(cholesky(case))
    return xp.sqrt(dot(standardised, standardised) * (0.25 / widening) + 0.75 * xp.maximum(shape, 0))


def shrunk_difference(moments: Moments, outline: Outline) -> Vector:
    """The posterior mean of the difference between the classes."""
    error = sampling_covariance(outline.covariances, moments.sizes)
    weights = algebra.solve(algebra.plus_diagonal(error, outline.difference_variance), moments.difference)
    return [variance * weight for variance, weight in zip(outline.difference_variance, weights, strict=True)]


def as_error(separations: NDArray) -> NDArray:
    return ndtr(-separations)


class FirstPass:
    """Scores sets of a few thousand genes at most, under one labelling. Sets are arrays of size × sets."""

    def __init__(self, genes: Genes, prior: Prior, xp: ModuleType = np) -> None:
        self._genes, self._prior, self._xp = genes, prior, xp
        self._grams = [residuals.T @ residuals for residuals in genes.residuals]
        self._subsets: dict[int, NDArray] = {}

    def separations(self, sets: NDArray) -> NDArray[np.float32]:
        step = BLOCK if self._xp is np else max(sets.shape[1], 1)
        blocks = [self._score(sets[:, start : start + step]) for start in range(0, sets.shape[1], step)]
        return np.concatenate(blocks) if blocks else np.empty(0, np.float32)

    def gains(self, sets: NDArray, separations: NDArray) -> NDArray[np.float32]:
        """How much lower each set's error is than that of its best subset. Each set's genes are in order."""
        if len(sets) == 1:
            return 0.5 - as_error(separations)
        subsets = combinations(range(len(sets)), len(sets) - 1)
        return as_error(np.max([self._of_subsets(sets[list(kept)]) for kept in subsets], 0)) - as_error(separations)

    def _of_subsets(self, sets: NDArray) -> NDArray[np.float32]:
        """Many sets share each subset, so all subsets are scored once, unless there are too many."""
        every = Sets(len(self._grams[0]), len(sets))
        if every.count > MOST_SUBSETS:
            return self.separations(sets)
        if every.size not in self._subsets:
            self._subsets[every.size] = np.concatenate([self.separations(own) for _, own in every.blocks(MOST_SUBSETS)])
        return self._subsets[every.size].take(rank(sets, every.n_genes))

    def _score(self, sets: NDArray) -> Array:
        return separation(gather(self._genes, list(self._xp.asarray(sets)), self._grams), self._prior)

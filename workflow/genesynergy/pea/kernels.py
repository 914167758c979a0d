"""The pathway's kernels, and the features that stand for them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from genesynergy.numerics.columns import Matrix, standardise, winsorise

# Up to this many samples the features are exact. Beyond it their cost grows only in step with the samples.
LANDMARKS = 512


def _linear(left: Matrix, right: Matrix) -> Matrix:
    return 1 + left @ right.T


def _two_way(left: Matrix, right: Matrix) -> Matrix:
    """1 + Σ m_i + Σ_{i<j} m_i m_j, with m the members' products between two samples."""
    inner = left @ right.T
    return 1 + inner + (inner**2 - left**2 @ right.T**2) / 2


def _polynomial(left: Matrix, right: Matrix) -> Matrix:
    return _linear(left, right) ** 2


def _gaussian(left: Matrix, right: Matrix) -> Matrix:
    """exp(−d² / ρ), with ρ the mean of d² between the samples of `right`."""
    left, right = left - right.mean(axis=0), right - right.mean(axis=0)
    distances = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * left @ right.T
    return np.exp(-distances / (2 * right.var(axis=0).sum() or 1))


# Each takes two samples × members matrices, and gives the kernel between their samples.
KERNELS: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    "linear": _linear,
    "two_way": _two_way,
    "polynomial": _polynomial,
    "gaussian": _gaussian,
}


def members(pathway: Matrix, rescale: bool = True) -> Matrix:
    """The pathway as the default test takes it: winsorised, centred, and with variances that sum to 1."""
    tamed = winsorise(pathway)
    centred = standardise(tamed) * (1 if rescale else tamed.std(axis=0))
    return centred / np.sqrt(centred.var(axis=0).sum() or 1)


def features(pathway: Matrix, kernel: str, count: int) -> Matrix:
    """Φ, samples × count: the leading principal components of the kernel, so that ΦΦᵀ is near the centred kernel.

    A kernel that is not linear goes through Nyström's feature map. Each component rises with the mean of the members;
    those past the rank are 0.
    """
    mapped = pathway
    if kernel != "linear":
        landmarks = pathway[np.linspace(0, len(pathway) - 1, min(len(pathway), LANDMARKS)).astype(int)]
        values, vectors = _spectrum(KERNELS[kernel](landmarks, landmarks))
        mapped = KERNELS[kernel](pathway, landmarks) @ (vectors / np.sqrt(values))
    mapped = mapped - mapped.mean(axis=0)
    if mapped.shape[1] > len(mapped):
        values, vectors = _spectrum(mapped @ mapped.T)
        leading = (vectors * np.sqrt(values))[:, :count]
    else:
        leading = mapped @ _spectrum(mapped.T @ mapped)[1][:, :count]
    leading *= np.where(pathway.mean(axis=1) @ leading < 0, -1, 1)
    return np.pad(leading, [(0, 0), (0, count - leading.shape[1])])


def pathway_score(pathway: ArrayLike) -> Matrix:
    """Each sample's score on a samples × members matrix of log expression: the first principal component of the
    standardised members, with variance 1, signed to rise with their mean."""
    return standardise(features(members(np.asarray(pathway, float)), "linear", 1))[:, 0]


def bends(score: Matrix, knots: int) -> Matrix:
    """Samples × knots: |score − knot| at evenly spaced quantiles, less their straight lines. With those, a spline."""
    hinges = np.abs(score[:, None] - np.quantile(score, np.arange(1, knots + 1) / (knots + 1))) / 2
    line = standardise(score)
    return hinges - hinges.mean(axis=0) - np.outer(line, line @ hinges / len(line))


def _spectrum(gram: Matrix) -> tuple[Matrix, Matrix]:
    """The eigenvalues that stand above rounding, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    return values[kept], vectors[:, kept]

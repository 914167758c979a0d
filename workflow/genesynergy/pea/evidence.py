"""The statistic of `interaction`: the log of Σ weight / p over two tests of one gene's scores.

The tests are the gene × the pathway's score, and the kernel's quadratic form. Their p-values here are quick
approximations that only set the scale; resampling gives the sum its p-value. The best single member joins afterwards.
"""

import numpy as np
from numpy.typing import NDArray

# Of the score and of the kernel.
WEIGHTS = np.array([0.3, 0.7], np.float32)
# The part of the level that is spent on the best single member.
MEMBER_WEIGHT = 0.05


def statistic(scores: NDArray, traces: NDArray) -> NDArray:
    """Genes × draws, from scores (genes × draws × directions) of which the first has variance 1, and genes × traces."""
    quadratic = np.einsum("gdk,gdk->gd", scores[:, :, 1:], scores[:, :, 1:])
    parts = surprise(np.abs(scores[:, :, 0])), surprise(chi_square_z(quadratic, traces.T[:, :, None]))
    first, second = (part + weight for part, weight in zip(parts, np.log(WEIGHTS), strict=True))
    return np.maximum(first, second) + np.log1p(np.exp(-np.abs(first - second)))


def tamed(scores: NDArray, squares: NDArray) -> NDArray:
    """The kernel's scores, given the sum of their samples' squared parts, which has mean 1.

    One or two unlikely outcomes can make the quadratic form huge, so its tail is far heavier than χ². They raise
    `squares` as much, and dividing by it leaves a tail that the χ² form bounds.
    """
    return scores / np.sqrt((1 + squares.clip(0)) / 2)[..., None]


def traces(covariance: NDArray) -> NDArray:
    """Genes × (Σλ, Σλ², Σλ³), for the eigenvalues of each gene's matrix."""
    powers = [np.einsum("gkk->gk", covariance), covariance**2, covariance @ covariance * covariance]
    return np.column_stack([np.ascontiguousarray(power).reshape(len(covariance), -1).sum(axis=1) for power in powers])


def with_best_member(p_value: NDArray, single: NDArray, members: int) -> NDArray:
    """The p-value of both, by Šidák's rule with weights. `single` is that of the best member as if it were alone."""
    if members == 1:
        return p_value
    logs = np.log1p(-np.minimum([p_value, single], 1 - 1e-16))
    return -np.expm1(np.maximum(logs[0] / (1 - MEMBER_WEIGHT), logs[1] * members / MEMBER_WEIGHT))


def surprise(z: NDArray) -> NDArray:
    """Near −log P(|Z| > z), for z ≥ 0: exact at 0 and in the limit."""
    return z**2 / 2 + np.log((z + np.sqrt(z**2 + 8 / np.pi)) * (np.pi / 8) ** 0.5)


def chi_square_z(quadratic: NDArray, traces: NDArray) -> NDArray:
    """A z ≥ 0 about as rare as `quadratic` is for Σ λ χ²₁, by the gamma with its moments. `traces`: Σλ, Σλ², Σλ³."""
    first, second, third = traces
    df = second**3 / third**2
    ratio = np.maximum((quadratic - first) * second / third / df + 1, 1)
    return np.sqrt(df * np.maximum(ratio - 1 - np.log(ratio), 0)) + np.minimum(ratio - 1, 1) / np.sqrt(2 * df)

"""How a p-value falls beyond the resamples, by saddlepoint approximations (Barndorff-Nielsen's r*)."""

import numpy as np
from scipy.special import log_ndtr, logit

from genesynergy.numerics.columns import Matrix
from genesynergy.pea import evidence

Z_GRID = np.geomspace(0.01, 1000, 2000)
TILTS = np.geomspace(0.3, 300, 48)


def log_tail(statistics: Matrix, terms: Matrix, probability: Matrix, traces: Matrix) -> Matrix:
    """log Σ P(one test alone lifts the statistic this high), over the two tests that `interaction` combines.

    A resample's scores are (y* − probability) @ terms, with y* drawn from the probabilities.
    """
    z = np.interp(statistics - np.log(evidence.WEIGHTS)[:, None], evidence.surprise(Z_GRID), Z_GRID)
    kernel = terms[:, 1:] * np.sqrt(probability * (1 - probability))[:, None]
    values: Matrix = np.linalg.eigvalsh(kernel.T @ kernel).astype(float)
    grid = values.sum() + values[-1] * Z_GRID**2
    q = np.interp(z[1], evidence.chi_square_z(grid, traces), grid)
    return np.logaddexp(linear(z[0], terms[:, 0], probability), quadratic(q, values))


def linear(z: Matrix, terms: Matrix, probability: Matrix) -> Matrix:
    """log P(|(y* − probability) @ terms| > z), for a sum of variance 1 or a column of zeros."""
    if not terms.any():
        return np.full_like(z, -np.inf)
    eta, sides = logit(probability), []
    for signed in (terms, -terms):
        tilted = eta + TILTS[:, None] * signed
        small = np.exp(-np.abs(tilted).clip(max=700))
        mean = np.where(tilted > 0, 1, small) / (1 + small)
        softplus = np.maximum(tilted, 0) + np.log1p(small)
        cumulant = softplus.sum(axis=1) + np.log1p(-probability).sum() - TILTS * (probability @ signed)
        slope = (mean - probability) @ signed
        curvature = (mean * (1 - mean)) @ signed**2
        sides.append(_saddlepoint(z, TILTS, cumulant, slope, curvature))
    return np.logaddexp(*sides)


def quadratic(q: Matrix, values: Matrix) -> Matrix:
    """log P(Σ λ χ²₁ > q), for q above the mean."""
    tilts = (1 - np.geomspace(0.98, 1e-4, 96)) / (2 * values.max())
    rest = 1 - 2 * tilts[:, None] * values
    ratio = values / rest
    return _saddlepoint(q, tilts, -np.log(rest).sum(axis=1) / 2, ratio.sum(axis=1), 2 * np.sum(ratio**2, axis=1))


def _saddlepoint(x: Matrix, tilts: Matrix, cumulant: Matrix, slope: Matrix, curvature: Matrix) -> Matrix:
    """log P(X > x), from the cumulant function and its two derivatives on a rising grid of tilts."""
    w = np.sqrt(2 * (tilts * slope - cumulant))
    # Near the end of a bounded sum's range the correction fails, and Chernoff's bound holds instead.
    r = w + np.log(np.maximum(tilts * np.sqrt(curvature) / w, 0.1)) / w
    on_grid = np.minimum.accumulate(np.minimum(log_ndtr(-r), -(w**2) / 2))
    # Past the grid the tail falls at least as fast as at its last tilt.
    return np.interp(x, slope, on_grid) - tilts[-1] * np.maximum(x - slope[-1], 0)

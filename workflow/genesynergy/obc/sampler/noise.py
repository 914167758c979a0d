"""The random numbers that all sets share. That costs nothing per set, and no result depends on a set's batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainccinv, ndtr, ndtri, stdtrit

from genesynergy.obc.model.algebra import Array

# A run of a chain drops this many sweeps, and then makes this many draws.
BURN_IN, DRAWS = 4, 64
# New samples under each draw: to fit the rule, and to count its errors.
PILOT_POINTS, POINTS = 4, 16
PROPOSAL_DF = 6
EXACT_COUNTS = 3
# `Points.steps` are read off a table, as the incomplete gamma function is slow to invert.
NORMAL_GRID = np.linspace(-6, 6, 601)
LOG_STEPS = [np.log(gammainccinv(count + 1, ndtr(NORMAL_GRID))) for count in range(EXACT_COUNTS)]


class Sweeps(NamedTuple):
    """The noise of a run."""

    wishart: Array  # sweeps × entries of the lower triangle × draws of a sweep × 1
    mean: Array  # sweeps × genes × draws of a sweep × 1, as are the next two
    shift: Array  # Student's t
    shift_threshold: Array  # log uniform
    step: Array  # Student's t, as sweeps × genes × samples × 1
    step_threshold: Array


class Points(NamedTuple):
    """The noise of new samples, each draws × genes × points × 1."""

    expression: Array
    reads: Array
    # The Poisson means above which the quantile that `reads` stands for exceeds 0, 1 and 2.
    steps: list[Array]


def sweeps(rng: np.random.Generator, size: int, n_samples: int, first: bool) -> Sweeps:
    """Quasi-random over the draws, in random order. A chain's `first` run starts by accepting whatever is proposed."""
    width, per_sweep = size * (size + 7) // 2, 4 if n_samples <= 24 else 8
    dropped = rng.uniform(0.1, 0.9, (BURN_IN * per_sweep, width))
    uniform = np.concatenate([dropped, rng.permutation(_sobol(rng, DRAWS, width))]).reshape(-1, per_sweep, width)
    by_sweep = uniform.transpose(0, 2, 1)[..., None]
    mean, shift, shift_threshold, wishart = np.split(by_sweep, [size, 2 * size, 3 * size], axis=1)
    shape = (len(uniform), size, n_samples, 1)
    step_threshold = -rng.standard_exponential(shape)
    if first:
        step_threshold[: BURN_IN // 2] = -np.inf
    parts = (
        ndtri(wishart),
        ndtri(mean),
        stdtrit(PROPOSAL_DF, shift),
        np.log(shift_threshold),
        rng.standard_t(PROPOSAL_DF, shape),
    )
    return Sweeps(*(part.astype(np.float32) for part in (*parts, step_threshold)))


def points(rng: np.random.Generator, size: int, per_draw: int) -> Points:
    """Quasi-random both within each draw's points and over all."""
    uniform = rng.permutation(_sobol(rng, DRAWS * per_draw, 2 * size).reshape(DRAWS, per_draw, 2 * size))
    expression, reads = np.split(ndtri(uniform).transpose(0, 2, 1)[..., None], 2, axis=1)
    steps = [np.exp(np.interp(reads, NORMAL_GRID, logs)).astype(np.float32) for logs in LOG_STEPS]
    return Points(expression.astype(np.float32), reads.astype(np.float32), steps)


def _sobol(rng: np.random.Generator, count: int, dimensions: int) -> NDArray:
    from scipy.stats.qmc import Sobol

    return Sobol(dimensions, rng=rng).random(count).clip(1e-9, 1 - 1e-9)

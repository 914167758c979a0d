"""The BEE of many sets, from one short chain for each class."""

from functools import partial

import jax
import numpy as np
from numpy.typing import NDArray

from genesynergy.obc.model.build import Model
from genesynergy.obc.sampler import batches, gibbs, noise

# A faint set's estimate is the mean of this many.
REPEATS = 3


def screen_sets(model: Model, sets: NDArray, seed: int) -> NDArray[np.float32]:
    """The BEE and its standard error, as 2 × sets, for sets as size × sets. All get the same random numbers."""

    def estimate(chosen: NDArray, repeat: int) -> NDArray:
        rng, size = np.random.default_rng([seed, 0, repeat]), len(sets)
        sweeps = [noise.sweeps(rng, size, n, first=True) for n in batches.padded(model.genes.sizes)]
        points = [noise.points(rng, size, per_draw) for per_draw in (noise.PILOT_POINTS, noise.POINTS)]
        work = partial(_batch, model, *jax.device_put([sweeps, *points]))
        return batches.in_batches(work, chosen, batches.width(model))

    result, faint = estimate(sets, 0), batches.faint(model, sets)
    if faint.any():
        result[:, faint] = sum((estimate(sets[:, faint], repeat) for repeat in range(1, REPEATS)), result[:, faint])
        result[:, faint] /= [[REPEATS], [REPEATS**1.5]]
    return result


def _batch(
    model: Model, sweeps: list[noise.Sweeps], pilot: noise.Points, points: noise.Points, sets: NDArray
) -> NDArray:
    draws, densities = [], []
    for y, data in enumerate(batches.class_data(model, sets)):
        draws.append(gibbs.run(gibbs.start(data, np.zeros(len(sets), np.float32)), data, sweeps[y])[1])
        densities.append(batches.fit_density(model, y, data, draws[y], pilot))
    whole = (tuple(range(len(sets))),)
    control, case = batches.class_errors(model, draws, batches.make_rules(model, densities, whole), whole, points)
    errors = (model.c * control + (1 - model.c) * case)[:, 0]
    return np.stack([errors.mean(axis=0), errors.std(axis=0, ddof=1) / len(errors) ** 0.5])

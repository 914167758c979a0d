"""BEE, BEEMSE, Δ and convergence of a few sets, from five long chains on random numbers that screening did not use."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import combinations

import jax
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.errors import check_choice
from genesynergy.obc.model.algebra import triangle
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.rule import Density
from genesynergy.obc.sampler import batches, gibbs, noise
from genesynergy.obc.sampler.convergence import convergence
from genesynergy.obc.sampler.gibbs import ClassData, Draws

CHAINS = 5
# Each chain keeps this many runs, of noise.DRAWS draws each.
RUNS = 3
PSRF_TOLERANCE = 0.05
# A set that has not converged starts again, with chains this many times as long. A faint set skips the first.
LENGTHS = (1, 4, 16)
COLUMNS = ("bee", "bee_se", "bee_mse", "delta", "psrf", "ess", "run_length")
# With up to this many samples, a chain's noise takes as long to draw as to use, and is small enough to keep.
FEW_SAMPLES = 32

# Takes a class's number and data, and a length; gives RUNS × length runs after warm-up for each chain in turn.
Sampler = Callable[[int, ClassData, int], Iterable[Draws]]


def make_sampler(name: str, seed: int) -> Sampler:
    check_choice("sampler", name, ("gibbs", "nuts"))
    if name == "gibbs":
        return _gibbs_sampler(seed)
    from genesynergy.obc.sampler import nuts

    return partial(nuts.sample, seed, CHAINS, RUNS)


def _sweeps(seed: int, y: int, size: int, rows: int, chain: int, run: int) -> noise.Sweeps:
    return noise.sweeps(np.random.default_rng([seed, 1, y, chain, run]), size, rows, first=run == 0)


# These two hold what two sizes can need, for a study's other comparisons.
_kept_sweeps = lru_cache(2 * 2 * CHAINS * (1 + RUNS) * LENGTHS[-1])(_sweeps)


@lru_cache(2 * 3 * CHAINS * RUNS * 4)
def _points(seed: int, size: int, purpose: int, run: int) -> noise.Points:
    """Purpose 0 fits the rule; 1 and 2 are the two halves of the new samples that test it."""
    per_draw = noise.POINTS if purpose else noise.PILOT_POINTS
    return noise.points(np.random.default_rng([seed, 3, purpose, run]), size, per_draw)


def _gibbs_sampler(seed: int) -> Sampler:
    own_sweeps = cache(_sweeps)

    def sample(y: int, data: ClassData, length: int) -> Iterator[Draws]:
        (size, rows, _), on_device = data.counts.shape, jax.device_put(data)
        sweeps = _kept_sweeps if rows <= FEW_SAMPLES else own_sweeps
        dispersal = 2 * np.random.default_rng([seed, 2, y]).standard_normal((CHAINS, size), np.float32)
        for chain, offsets in enumerate(dispersal):
            state = gibbs.start(data, offsets)
            for run in range((1 + RUNS) * length):
                state, draws = gibbs.run(state, on_device, sweeps(seed, y, size, rows, chain, run))
                if run >= length:
                    yield draws

    return sample


def batch_width(model: Model, sampler: str) -> int:
    return 1 if sampler == "nuts" else min(batches.width(model), 2048)


def refine_sets(model: Model, sets: NDArray, seed: int, sampler: str = "gibbs") -> pd.DataFrame:
    """A row for each of the sets (size × sets)."""
    sample, width = make_sampler(sampler, seed), batch_width(model, sampler)
    points = partial(_points, seed, len(sets))
    result, faint = np.full((len(COLUMNS), sets.shape[1]), np.nan), batches.faint(model, sets)
    for length in LENGTHS:
        due = ~_converged(result[COLUMNS.index("psrf")]) & ~(faint & (length == 1))
        if due.any():
            result[:, due] = batches.in_batches(partial(_batch, model, sample, points, length), sets[:, due], width)
    table = pd.DataFrame(result.T, columns=COLUMNS).astype({"run_length": int})
    return table.assign(converged=_converged(table["psrf"]))


def _converged(psrf: NDArray) -> NDArray:
    return np.abs(1 - psrf) < PSRF_TOLERANCE


def _batch(
    model: Model, sample: Sampler, points: Callable[[int, int], noise.Points], length: int, sets: NDArray
) -> NDArray:
    size, runs, traces, densities = len(sets), [], [], []
    for y, data in enumerate(batches.class_data(model, sets)):
        kept, trace = _thinned(sample(y, data, length), length)
        densities.append(_mixed([batches.fit_density(model, y, data, run, points(0, i)) for i, run in enumerate(kept)]))
        runs.append(kept)
        traces.append(trace)
    subsets = (tuple(range(size)), *(combinations(range(size), size - 1) if size > 1 else ()))
    rules = jax.device_put(batches.make_rules(model, densities, subsets))
    both = list(enumerate(zip(*runs, strict=True)))
    rates = [[batches.class_errors(model, run, rules, subsets, points(half, i)) for i, run in both] for half in (1, 2)]
    estimates, diagnostics = _estimates(np.array(rates), model), convergence(np.concatenate(traces, axis=1), CHAINS)
    return np.stack([*estimates, *diagnostics, np.full(sets.shape[1], length)])


def _thinned(runs: Iterable[Draws], length: int) -> tuple[list[Draws], NDArray]:
    """The runs to estimate from, whole so that they stay quasi-random, and every length-th draw of all runs.

    The draws are for the diagnostics, as draws × parameters × sets.
    """
    kept, traces = [], []
    for number, draws in enumerate(runs):
        traces.append(np.concatenate([np.asarray(part)[::length] for part in draws], axis=1))
        if number % max(length // 4, 1) == 0:
            kept.append(draws)
    return kept, np.concatenate(traces)


def _mixed(parts: list[Density]) -> Density:
    """The density with the moments of an equal mixture."""
    mean, covariance, df = jax.tree.map(lambda *entries: np.stack(entries), *parts)
    centred = [entry - entry.mean(axis=0) for entry in mean]
    total = triangle(len(mean), lambda i, j: (covariance[i][j] + centred[i] * centred[j]).mean(axis=0))
    return Density([entry.mean(axis=0) for entry in mean], total, df[0])


def _estimates(rates: NDArray, model: Model) -> list[NDArray]:
    """BEE, its standard error, BEEMSE and Δ, from error rates as halves × runs × classes × draws × subsets × sets."""
    by_class = rates.mean(axis=3).mean(axis=0)
    by_run = model.c * by_class[:, 0] + (1 - model.c) * by_class[:, 1]
    bee, *subsets = by_run.mean(axis=0)
    standard_error = by_run[:, 0].std(axis=0, ddof=1) / len(by_run) ** 0.5
    # The halves share the draws but not the new samples, so their covariance is free of the inner Monte Carlo variance.
    control, case = rates[:, :, 0, :, 0], rates[:, :, 1, :, 0]
    centred, gap = model.c * control + (1 - model.c) * case - bee, control - case
    variance = (centred[0] * centred[1] + model.c_variance * gap[0] * gap[1]).mean(axis=(0, 1))
    # With no gene at all, the best rule names the likelier class.
    simpler = np.min(subsets, axis=0) if subsets else min(model.c, 1 - model.c)
    return [bee, standard_error, np.maximum(variance, 0), simpler - bee]

"""Resampling that stops once a p-value is known well enough (Besag and Clifford 1991)."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK = 256
# A gene stops after the block in which this many resamples have reached its statistic: p is then known to 14%.
ENOUGH = 50

Positions = NDArray[np.intp]


class Resampling(NamedTuple):
    """How to resample."""

    resamples: int
    early_stop: bool
    seed: int


class Exceedances(NamedTuple):
    """For each gene, the resamples at or above its statistic, at or below it, and drawn; and the ENOUGH largest."""

    above: Positions
    below: Positions
    drawn: Positions
    largest: NDArray


@lru_cache(maxsize=64)
def uniforms(seed: int, block: int, samples: int) -> NDArray:
    """BLOCK × samples, the same for every gene."""
    return np.random.default_rng([seed, block]).random((BLOCK, samples), np.float32)


@lru_cache(maxsize=256)
def normals(seed: int, block: int, count: int) -> NDArray:
    """BLOCK × count, the same for every gene."""
    return np.random.default_rng([seed, block]).standard_normal((BLOCK, count), np.float32)


def exceedances(
    resample: Callable[[Positions, int], NDArray],
    observed: NDArray,
    resampling: Resampling,
    two_sided: bool = False,
) -> Exceedances:
    """Compare each observed statistic with its resamples. A gene whose statistic is NaN gets none.

    `resample(positions, block)` gives those genes × BLOCK statistics.
    """
    above, below, drawn = np.zeros((3, len(observed)), np.intp)
    largest = np.full((len(observed), ENOUGH), -np.inf)
    active = np.flatnonzero(~np.isnan(observed))
    # Ties count on both sides, and float32 must not break them.
    slack = 1e-5 * (1 + np.abs(observed))
    for block, start in enumerate(range(0, resampling.resamples, BLOCK)):
        if not len(active):
            break
        statistics = resample(active, block)[:, : resampling.resamples - start]
        above[active] += np.count_nonzero(statistics >= (observed - slack)[active, None], axis=1)
        below[active] += np.count_nonzero(statistics <= (observed + slack)[active, None], axis=1)
        drawn[active] += statistics.shape[1]
        largest[active] = np.partition(np.hstack([largest[active], statistics]), -ENOUGH)[:, -ENOUGH:]
        if resampling.early_stop:
            active = active[(np.minimum(above, below) if two_sided else above)[active] < ENOUGH]
    return Exceedances(above, below, drawn, largest)


def p_values(
    resample: Callable[[Positions, int], NDArray],
    log_tail: Callable[[int, NDArray], NDArray],
    observed: NDArray,
    resampling: Resampling,
) -> tuple[NDArray, Positions]:
    """Each gene's p-value, which has no floor, and its number of resamples.

    `log_tail(position, statistics)` gives the shape of that gene's tail: the log of P(above) but for a constant.
    """
    counts = exceedances(resample, observed, resampling)
    p_value = (counts.above + 1) / (counts.drawn + 1)
    # Past the resample of this rank too few are left to count, and the tail's shape takes over from there.
    rank = int(np.clip(resampling.resamples // 20, 1, ENOUGH))
    for gene in np.flatnonzero((counts.above < rank) & (counts.drawn > 0)):
        anchor, beyond = log_tail(int(gene), np.array([np.sort(counts.largest[gene])[-rank], observed[gene]]))
        p_value[gene] = (rank + 1) / (resampling.resamples + 1) * np.exp(max(beyond - anchor, -600))
    return np.where(np.isnan(observed), np.nan, p_value), counts.drawn

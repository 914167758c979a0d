"""Keeps a difference in sequencing depth from passing for a difference between the classes.

Dividing by the depth evens out the mean count, but not the zeros and the noise of a shallow library. Dropping reads
at random evens out all of it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

# Classes differ in depth if a t-test says so at this level, or if one is this many times as deep.
LEVEL, RATIO = 0.01, 2.0


def shares_to_keep(sizes: NDArray, labels: NDArray) -> NDArray[np.float64]:
    """For each library, the share of its reads that gives both classes the same distribution of sizes."""
    logs, shares = np.log(sizes), np.ones(len(sizes))
    classes = [logs[labels == y] for y in (0, 1)]
    gap, df = abs(classes[1].mean() - classes[0].mean()), len(logs) - 2
    variance = sum(len(own) * own.var() for own in classes) / df * sum(1 / len(own) for own in classes)
    if gap < np.log(RATIO) and 2 * stdtr(df, -gap / np.sqrt(variance + 1e-12)) > LEVEL:
        return shares
    for y, own in enumerate(classes):
        places = (own.argsort().argsort() + 0.5) / len(own)
        shares[labels == y] = np.exp(np.minimum(np.quantile(classes[1 - y], places, method="hazen") - own, 0))
    return shares


def thinned(counts: NDArray, shares: NDArray, seed: int) -> NDArray:
    """Counts (samples × genes) in which each read was kept with its sample's probability."""
    if not (deep := shares < 1).any():
        return counts
    kept = counts.copy()
    kept[deep] = np.random.default_rng([seed, 6]).binomial(counts[deep].astype(np.int64), shares[deep, None])
    return kept

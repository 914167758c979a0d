"""Sequencing depths, and how a difference in them is kept from passing for a difference between the classes.

Dividing by the depth evens out the mean count, but not the zeros and the noise of a shallow library. Dropping reads
at random evens out all of it.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr

from genesynergy.errors import InputError
from genesynergy.obc.model.checks import place, row_blocks

# Between these ratios of depth, a t-test at this level says whether the classes differ. Below them it does not matter.
LEAST_RATIO, SURE_RATIO, LEVEL = 1.1, 2.0, 0.01


def upper_quartiles(counts: ArrayLike, reference: ArrayLike | None = None) -> NDArray[np.float64]:
    """Each sample's upper quartile, over the genes with any read in `reference` (by default, in `counts`)."""
    matrix = np.asarray(counts)
    seen, quartiles = np.asarray(matrix if reference is None else reference).max(axis=0) > 0, np.zeros(len(matrix))
    # np.quantile would take ten times as long, on a copy of the whole matrix.
    low, share = divmod(0.75 * (seen.sum() - 1), 1)
    for rows in row_blocks(matrix) if seen.any() else ():
        block = np.ascontiguousarray(matrix[rows], np.float32)
        block = np.partition(block if seen.all() else block.compress(seen, axis=1), int(low), axis=1)[:, int(low) :]
        quartiles[rows] = (1 - share) * block[:, 0].astype(float) + share * block[:, int(share > 0) :].min(axis=1)
    if not quartiles.all():
        raise InputError(
            f"The upper quartile of {place(counts, quartiles.argmin(), 0)} is 0, so it gives no depth. "
            "Drop that sample, filter the genes, or take the depths another way (`depths`)."
        )
    return quartiles


def shares_to_keep(sizes: NDArray, labels: NDArray) -> NDArray[np.float64]:
    """For each library, the share of its reads that gives both classes the same distribution of sizes."""
    logs, shares = np.log(sizes), np.ones(len(sizes))
    classes = [logs[labels == y] for y in (0, 1)]
    gap, df = abs(classes[1].mean() - classes[0].mean()), len(logs) - 2
    variance = sum(len(own) * own.var() for own in classes) / df * sum(1 / len(own) for own in classes)
    significant = 2 * stdtr(df, -gap / np.sqrt(variance + 1e-12)) <= LEVEL
    if gap < np.log(LEAST_RATIO if significant else SURE_RATIO):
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

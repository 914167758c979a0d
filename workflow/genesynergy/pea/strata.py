"""Pairs and small batches, which the tests condition on: an indicator for each would fit their few samples' noise.

Strata are coded as whole numbers from 0, with FREE for a sample that is in none.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FREE = -1
# Indicators for levels of m samples make a logistic test's z too large by about 1 / 2m, which is 4% at this size.
SMALL_LEVEL = 12
# Fewer small levels than this cost a model no more than a few covariates do.
FEWEST_LEVELS = 4


def find(covariates: pd.DataFrame, subjects: pd.Series, crossing: bool) -> tuple[NDArray, pd.DataFrame]:
    """Each sample's stratum, and the covariates without what the strata hold.

    Strata come from the `subjects` that are not NA, and from the small levels of categorical covariates. With
    `crossing`, a stratum's samples agree in all of these. Without, the subjects or else the finest covariate is used.
    """
    small = {}
    for position, (_, column) in enumerate(covariates.items()):
        if not pd.api.types.is_numeric_dtype(column):
            codes = pd.factorize(column)[0]
            few = np.bincount(codes) <= SMALL_LEVEL
            if few.sum() >= FEWEST_LEVELS:
                small[position] = np.where(few[codes], codes, FREE)
    given = [pd.factorize(subjects)[0]] if subjects.notna().any() else []
    chosen = sorted(small, key=lambda position: -len(set(small[position])))[: None if crossing else 1 - len(given)]
    rest = covariates.copy()
    for position in chosen:
        rest.isetitem(position, rest.iloc[:, position].astype(str).where(small[position] == FREE, ""))
    crossed = np.column_stack([np.full(len(rest), FREE), *given, *(small[position] for position in chosen)])
    if crossed.shape[1] == 1:
        return crossed[:, 0], rest
    return np.where((crossed == FREE).all(axis=1), FREE, np.unique(crossed, axis=0, return_inverse=True)[1]), rest


class Pairing(NamedTuple):
    """Outcomes as conditional logistic regression takes them: pairs, and free samples whose `second` is their `first`.

    Given that one of a pair is the case, the odds that it is the first are exp(the first's logit − the second's). So a
    pair is one yes-or-no outcome on the differences of its terms, and all that the two samples share drops out.
    """

    first: NDArray
    second: NDArray

    @classmethod
    def of(cls, strata: NDArray, y: NDArray) -> "Pairing | None":
        """Each stratum's cases and controls, matched at random. Those left over have no outcome.

        Every way of placing a stratum's cases has as many matchings, so given the matching the pairs are exactly pairs.
        Cases and controls take turns to come first.
        """
        if (strata == FREE).all():
            return None
        shuffled = np.random.default_rng(0).permutation(len(y))
        pairs = [
            pair
            for stratum in np.unique(strata[strata != FREE])
            for own in [shuffled[strata[shuffled] == stratum]]
            for pair in zip(own[y[own] == 0], own[y[own] == 1], strict=False)
        ]
        ends = [pair[:: (-1) ** number] for number, pair in enumerate(pairs)]
        ends += [(sample, sample) for sample in np.flatnonzero(strata == FREE)]
        return cls(*np.array(ends, int).reshape(-1, 2).T)


def contrast(terms: NDArray, pairing: Pairing | None, axis: int = 0) -> NDArray:
    """Terms for each outcome, from terms for each sample along `axis`."""
    if pairing is None:
        return terms
    paired = (pairing.first != pairing.second).reshape(-1, *[1] * (terms.ndim - 1 - axis % terms.ndim))
    first = terms.take(pairing.first, axis)
    return first - paired * terms.take(pairing.second, axis) if paired.any() else first


def within(values: NDArray, strata: NDArray, y: NDArray) -> NDArray:
    """Rows of values by sample, as the free samples' values and Helmert's orthonormal contrasts within the strata.

    A stratum of m samples gives m − 1 contrasts, which hold nothing that the samples share and, unlike deviations from
    their mean, are uncorrelated. A pair gives its difference.
    """
    if (strata == FREE).all():
        return values
    order = np.lexsort([y, strata])[np.sum(strata == FREE) :]
    start = np.searchsorted(strata[order], strata[order])
    ordered, earlier = values[..., order], np.arange(len(order)) - start
    sums = np.cumsum(ordered, axis=-1) - ordered
    steps = (earlier * ordered - sums + sums[..., start]) / np.sqrt(earlier * (earlier + 1)).clip(1)
    return np.ascontiguousarray(np.concatenate([values[..., strata == FREE], steps[..., earlier > 0]], axis=-1))

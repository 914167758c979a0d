"""Gene sets by number, so that no list of them is ever held."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

LARGEST_SIZE = 5


def unrank(ranks: NDArray, n_genes: int, size: int) -> NDArray[np.intp]:
    """The sets of the given ranks, as size × sets. The set a < b < c has the rank C(a, 1) + C(b, 2) + C(c, 3)."""
    sets, remainder = np.empty((size, len(ranks)), np.intp), np.array(ranks, np.int64)
    for place in reversed(range(1, size)):
        below = _binomials(n_genes, place + 1)
        sets[place] = np.searchsorted(below, remainder, side="right") - 1
        remainder -= below[sets[place]]
    sets[0] = remainder
    return sets


def rank(sets: NDArray, n_genes: int) -> NDArray[np.int64]:
    """The inverse of `unrank`."""
    return sum((_binomials(n_genes, place).take(genes) for place, genes in enumerate(sets[1:], 2)), sets[0])


@lru_cache(64)
def _binomials(n_genes: int, size: int) -> NDArray[np.int64]:
    return np.array([comb(n, size) for n in range(n_genes)], np.int64)


@dataclass(frozen=True)
class Sets:
    """All sets of one size, or a seeded random sample of `most` of them."""

    n_genes: int
    size: int
    most: int | None = None
    seed: int = 0

    @property
    def count(self) -> int:
        return min(comb(self.n_genes, self.size), self.most or 2**63)

    def blocks(self, block: int, part: range | None = None) -> Iterator[tuple[NDArray, NDArray]]:
        """The ranks and sets of all or a part of them, in order of rank, `block` at a time."""
        total, sample, part = comb(self.n_genes, self.size), None, range(self.count) if part is None else part
        if part and self.count < total:
            sample = np.sort(np.random.default_rng([self.seed, 4]).choice(total, self.count, replace=False))
        for start in part[::block]:
            places = np.arange(start, min(start + block, part.stop))
            ranks = places if sample is None else sample[places]
            yield ranks, unrank(ranks, self.n_genes, self.size)

"""What is kept of screened sets however many there are: the best of them, and histograms."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.obc.model.first_pass import as_error

# Monte Carlo error can take a BEE past 0.5. Those count in the last bin.
EDGES = np.linspace(0, 0.5, 101)
ROW_TYPES = {"size": int, "rank": int, "bee": "f4", "bee_se": "f4", "separation": "f4", "gain": "f4", "merit": "f4"}


def no_rows() -> pd.DataFrame:
    """Screened sets have these columns. `bee` is NaN for one that had the first pass only."""
    return pd.DataFrame(columns=list(ROW_TYPES)).astype(ROW_TYPES)


def histogram(errors: NDArray, weights: NDArray | None = None) -> NDArray:
    return np.bincount(np.minimum(errors / EDGES[1], len(EDGES) - 2).astype(int), weights, len(EDGES) - 1)


@dataclass
class Tally:
    """`histograms` is keyed by size, kind and normalisation."""

    n_best: int
    n_by_gain: int
    best: dict[int, pd.DataFrame] = field(default_factory=dict)
    histograms: dict[tuple[int, str, str], NDArray] = field(default_factory=dict)

    def add(self, size: int, rows: pd.DataFrame, normalisation: str) -> None:
        self.count((size, "bee", normalisation), histogram(rows["bee"].dropna().to_numpy()))
        self.count((size, "first_pass", normalisation), histogram(as_error(rows["separation"].to_numpy())))
        self._keep_best(size, rows)

    def count(self, key: tuple[int, str, str], counts: NDArray) -> None:
        self.histograms[key] = self.histograms.get(key, 0) + counts

    def merge(self, other: "Tally") -> None:
        for key, counts in other.histograms.items():
            self.count(key, counts)
        for size, rows in other.best.items():
            self._keep_best(size, rows)

    def rows(self) -> pd.DataFrame:
        """The best sets of all sizes, in order of size and rank."""
        return pd.concat([no_rows(), *map(self._reported, self.best.values())]).sort_values(
            ["size", "rank"], ignore_index=True
        )

    def _keep_best(self, size: int, rows: pd.DataFrame) -> None:
        rows = pd.concat([self.best.get(size, no_rows()), rows], ignore_index=True)
        self.best[size] = rows.iloc[np.unique(np.concatenate(self._leaders(rows)))].sort_values(
            "rank", ignore_index=True
        )

    def _reported(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The best by merit and by BEE are taken in turn."""
        by_merit, by_bee, by_gain = self._leaders(rows)
        return rows.iloc[np.union1d(pd.unique(np.ravel([by_merit, by_bee], "F"))[: self.n_best], by_gain)]

    def _leaders(self, rows: pd.DataFrame) -> tuple[NDArray, NDArray, NDArray]:
        bee, separation, gain, merit, rank = (
            rows[name].to_numpy() for name in ("bee", "separation", "gain", "merit", "rank")
        )
        # Well separated sets tie at a BEE of 0, and the first pass still tells them apart.
        by_bee = lowest(self.n_best, np.nan_to_num(bee, nan=1), -separation, rank)
        return lowest(self.n_best, -merit, -separation, rank), by_bee, lowest(self.n_by_gain, -gain, rank)


def lowest(count: int, first: NDArray, *later: NDArray) -> NDArray:
    """The places of the lowest values of `first` in order, with ties settled by the later keys."""
    near = np.flatnonzero(first <= (np.partition(first, count)[count] if count < len(first) else np.inf))
    return near[np.lexsort([key[near] for key in (*reversed(later), first)])[:count]]

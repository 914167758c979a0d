"""The pairs, among all expressed genes, that gain most from being together. Every shuffle and fold repeats it."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.numerics.columns import unit_length
from genesynergy.obc.model.training import HALF, Training, scaled_logs

NEIGHBOURS = 64
# Correlations are compared between classes of at least this size, and for as many genes as this much work allows.
SMALLEST_CLASS_FOR_CORRELATION = 10
CORRELATION_WORK = 3e9
BLOCK = 256


class PairSearch(NamedTuple):
    """Looks for two kinds of pair. What bounds each search is settled here, without the labels.

    A *shifted* pair's class means differ across the direction along which the genes vary together. That takes a
    correlation over all samples, so each gene is tried with its most correlated neighbours. A *rewired* pair's
    correlation differs between the classes, which is tried for all pairs of the genes with the least Poisson noise.
    """

    scores: NDArray
    neighbours: NDArray
    correlations: NDArray
    clearest: NDArray

    @classmethod
    def of(cls, training: Training) -> "PairSearch":
        n, n_genes = training.counts.shape
        logs, covariates = scaled_logs(training.samples(), HALF), training.design.scaled()
        scores = _unit_columns(logs - covariates @ (np.linalg.pinv(covariates, 1e-5) @ logs))
        width = min(NEIGHBOURS, n_genes - 1)
        neighbours = np.empty((n_genes, width), np.intp)
        correlations = np.empty((n_genes, width), np.float32)
        for start in range(0, n_genes, BLOCK):
            rows = slice(start, start + BLOCK)
            correlation = scores[:, rows].T @ scores
            np.fill_diagonal(correlation[:, start:], 0)
            neighbours[rows] = np.argpartition(np.abs(correlation), -width, axis=1)[:, -width:]
            correlations[rows] = np.take_along_axis(correlation, neighbours[rows], axis=1)
        # Keeps two copies of a gene from dividing by zero.
        correlations *= 0.9995
        noise_share = training.poisson_variance / (logs.var(axis=0) + 1e-12)
        clearest = np.sort(np.argsort(noise_share, kind="stable")[: int((CORRELATION_WORK / (n + 50)) ** 0.5)])
        return cls(scores, neighbours, correlations, clearest)

    def best(self, labels: NDArray, rows: NDArray | slice) -> Iterator[tuple[int, int]]:
        """Pairs of gene positions, best first, the two kinds in turn. `labels` are those of `rows`."""
        kinds = [self._shifted(labels, rows)]
        if np.bincount(labels).min() >= SMALLEST_CLASS_FOR_CORRELATION:
            kinds.append(self._rewired(labels, rows))
        return filter(None, chain(*zip_longest(*kinds)))

    def _shifted(self, labels: NDArray, rows: NDArray | slice) -> Iterator[tuple[int, int]]:
        """By the squared partial correlation of the class with the weaker gene, given the stronger."""
        alone = _unit_columns(labels.astype(np.float32)[:, None])[:, 0] @ self.scores[rows]
        partners, gains = [], []
        for start in range(0, len(alone), 2 * BLOCK):
            block = slice(start, start + 2 * BLOCK)
            own, other, r = (
                alone[block, None],
                alone.take(self.neighbours[block], mode="clip"),
                self.correlations[block],
            )
            stronger = np.maximum(own * own, other * other)
            gain = (own * own + (other - r * own) ** 2 / (1 - r * r) - stronger) / (1.001 - stronger)
            best = np.arange(len(gain)), gain.argmax(axis=1)
            partners.append(self.neighbours[block][best])
            gains.append(gain[best])
        return _in_order(np.arange(len(alone)), np.concatenate(partners), np.concatenate(gains))

    def _rewired(self, labels: NDArray, rows: NDArray | slice) -> Iterator[tuple[int, int]]:
        """By the difference between the classes' correlations, with outliers drawn in."""
        scores = self.scores[:, self.clearest][rows]
        classes = [_unit_columns(scores[labels == y]) for y in (0, 1)]
        control, case = (_unit_columns(part.clip(-2.5 / len(part) ** 0.5, 2.5 / len(part) ** 0.5)) for part in classes)
        left, right = np.concatenate([-control, case]), np.concatenate([control, case])
        partners, changes = [], []
        for start in range(0, len(self.clearest), BLOCK):
            change = left[:, start : start + BLOCK].T @ right[:, start:]
            np.fill_diagonal(change, 0)
            best = np.abs(change, out=change).argmax(axis=1)
            partners.append(start + best)
            changes.append(change[np.arange(len(best)), best])
        return _in_order(self.clearest, self.clearest[np.concatenate(partners)], np.concatenate(changes))


def _unit_columns(values: NDArray) -> NDArray:
    return unit_length(values - values.mean(axis=0))


def _in_order(first: NDArray, second: NDArray, merit: NDArray) -> Iterator[tuple[int, int]]:
    return ((int(first[place]), int(second[place])) for place in np.argsort(-merit))

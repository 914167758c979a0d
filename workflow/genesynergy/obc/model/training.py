"""Counts, labels and depths, checked and normalised."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from genesynergy.errors import check_choice
from genesynergy.obc.model.checks import checked_counts, checked_depths, checked_labels
from genesynergy.obc.model.depths import shares_to_keep, thinned, upper_quartiles
from genesynergy.obc.model.design import Design

NORMALISATIONS = ("model", "counts", "raw")
# The prior and the first pass read a gene as log(count at the mean depth + this).
HALF = 0.5


class Samples(NamedTuple):
    """Samples to classify: counts as samples × genes, with depths and covariates on the scales of the training set."""

    counts: NDArray
    depths: NDArray
    covariates: NDArray

    def of_genes(self, genes: NDArray) -> "Samples":
        return self._replace(counts=self.counts.take(genes, axis=1))


@dataclass(frozen=True)
class Training:
    """`counts` is samples × genes. `depths` have mean 1; `unit` is the mean that they had as given.

    `share_of_reads` is what thinning left of the average sample.
    """

    counts: NDArray
    labels: NDArray[np.int8]
    depths: NDArray[np.float32]
    unit: float
    design: Design
    normalisation: str
    share_of_reads: float

    def logs(self, pseudo_count: float) -> NDArray[np.float32]:
        """log(count at the mean depth + `pseudo_count`), less what the covariates add."""
        return self.logs_of(self.samples(), pseudo_count)

    def logs_of(self, samples: Samples, pseudo_count: float) -> NDArray[np.float32]:
        """The same for other samples, by the slopes that the covariates have in these."""
        logs = scaled_logs(samples, pseudo_count)
        if self.design.covariates.size:
            own = logs if samples.counts is self.counts else scaled_logs(self.samples(), pseudo_count)
            logs -= self.design.scaled(samples.covariates) @ (self.design.estimator(self.labels) @ own)
        return logs

    def exposures_of(self, samples: Samples) -> NDArray[np.float32]:
        """The factor by which each sample's depth and covariates multiply each gene's mean count."""
        return samples.depths[:, None] * np.exp(scaled_logs(samples, HALF) - self.logs_of(samples, HALF))

    @cached_property
    def poisson_variance(self) -> NDArray[np.float32]:
        """For each gene, about how much of the variance of log(count + ½) is Poisson noise."""
        return ((self.counts + 0.1) / (self.counts + 0.4) / (self.counts + 1)).mean(axis=0)

    @cached_property
    def classes(self) -> list[tuple[NDArray, NDArray]]:
        """The counts and exposures of the controls, and of the cases."""
        exposures = self.exposures_of(self.samples())
        return [(self.counts[self.labels == y], exposures[self.labels == y]) for y in (0, 1)]

    def samples(self, rows: NDArray | None = None) -> Samples:
        whole = Samples(self.counts, self.depths, self.design.covariates)
        return whole if rows is None else Samples(*(part[rows] for part in whole))

    def new_samples(self, counts: NDArray, depths: NDArray, covariates: NDArray) -> Samples:
        """Normalised as these were. `depths` are in units of their mean."""
        return _normalised(Samples(counts, depths, covariates), self.normalisation)

    def of_genes(self, genes: NDArray | slice) -> Self:
        """The counts are then float32 in rows, as the model needs them. Until then they are as they were given."""
        return replace(self, counts=np.ascontiguousarray(self.counts[:, genes], np.float32))

    def of_samples(self, rows: NDArray) -> Self:
        design = self.design.of_samples(rows)
        return replace(
            self, counts=self.counts[rows], labels=self.labels[rows], depths=self.depths[rows], design=design
        )


def scaled_logs(samples: Samples, pseudo_count: float) -> NDArray[np.float32]:
    """Scaling comes first, so that zeros say nothing about depth."""
    values = np.divide(samples.counts, samples.depths[:, None], dtype=np.float32)
    values += pseudo_count
    return np.log(values, out=values)


def prepare(
    counts: ArrayLike,
    labels: ArrayLike,
    depths: ArrayLike | None,
    normalisation: str = "model",
    design: Design | None = None,
    thinning_seed: int | None = None,
) -> Training:
    """Check a training set, and normalise it in one of the paper's three ways.

    With a `thinning_seed`, classes that differ in depth are brought to the same depths.
    """
    matrix, shares = checked_counts(counts, "counts"), np.ones(1)
    classes = checked_labels(labels, len(matrix))
    check_choice("normalisation", normalisation, NORMALISATIONS)
    if normalisation == "raw":
        depths = np.ones(len(matrix))
    given = None if depths is None else checked_depths(depths, len(matrix), "depths")
    if thinning_seed is not None:
        shares = shares_to_keep(matrix.sum(axis=1, dtype=float) + 1 if given is None else given, classes)
        matrix = thinned(matrix, shares, thinning_seed)
    named = pd.DataFrame(matrix, *counts.axes, copy=False) if isinstance(counts, pd.DataFrame) else matrix
    given = upper_quartiles(named) if given is None else given * shares
    design = design or Design.plain(len(matrix))
    matrix, relative, _ = _normalised(Samples(matrix, given / given.mean(), design.covariates), normalisation)
    return Training(matrix, classes, relative, float(given.mean()), design, normalisation, float(shares.mean()))


def _normalised(samples: Samples, normalisation: str) -> Samples:
    counts, depths = samples.counts, samples.depths.astype(np.float32)
    if normalisation == "counts":
        counts = np.round(counts / depths[:, None])
    return Samples(counts, depths if normalisation == "model" else np.ones_like(depths), samples.covariates)

"""Counts, labels and depths, checked and normalised."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from genesynergy.errors import InputError, check_choice
from genesynergy.obc.model.depths import shares_to_keep, thinned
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


def checked_labels(labels: ArrayLike, n_samples: int) -> NDArray[np.int8]:
    classes = _numbers(labels, "labels")
    if classes.shape != (n_samples,):
        raise InputError(f"`labels` has shape {classes.shape}, but `counts` has {n_samples} samples in its rows.")
    if not np.isin(classes, (0, 1)).all():
        raise InputError("`labels` must be 0 for a control and 1 for a case.")
    if min(classes.sum(), (1 - classes).sum()) < 2:
        raise InputError("`labels` must give each class at least two samples.")
    return classes.astype(np.int8)


def upper_quartiles(counts: ArrayLike, reference: ArrayLike | None = None) -> NDArray[np.float64]:
    """Each sample's upper quartile, over the genes with any read in `reference` (by default, in `counts`)."""
    matrix = np.asarray(counts)
    seen, quartiles = np.asarray(matrix if reference is None else reference).max(axis=0) > 0, np.zeros(len(matrix))
    # np.quantile would take ten times as long, on a copy of the whole matrix.
    low, share = divmod(0.75 * (seen.sum() - 1), 1)
    for rows in _blocks(matrix) if seen.any() else ():
        block = np.ascontiguousarray(matrix[rows], np.float32)
        block = np.partition(block if seen.all() else block.compress(seen, axis=1), int(low), axis=1)[:, int(low) :]
        quartiles[rows] = (1 - share) * block[:, 0].astype(float) + share * block[:, int(share > 0) :].min(axis=1)
    if not quartiles.all():
        raise InputError(
            f"The upper quartile of {_place(counts, quartiles.argmin(), 0)} is 0, so it gives no depth. "
            "Drop that sample, filter the genes, or take the depths another way (`depths`)."
        )
    return quartiles.astype(float)


def _place(counts: ArrayLike, position: np.intp, axis: int) -> str:
    """A sample or gene by its name. Only a bare array has none."""
    if hasattr(counts, "axes"):
        return f"{('sample', 'gene')[axis]} {str(counts.axes[axis][position])!r}"
    return f"{('row', 'column')[axis]} {position}"


def _blocks(matrix: NDArray) -> list[slice]:
    """Rows, so few at a time that the work on them stays in a core's cache."""
    step = max(16, 2**18 // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def checked_counts(counts: ArrayLike, name: str) -> NDArray:
    """The counts as an array, which is not a copy if they were one."""
    matrix = _numbers(counts, name)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"`{name}` must be a matrix of samples × genes, but its shape is {matrix.shape}.")
    whole = matrix.dtype.kind != "f" or all((matrix[rows] == np.round(matrix[rows])).all() for rows in _blocks(matrix))
    if not (whole and matrix.min() >= 0 and matrix.max() < 1e12):
        row, column = np.argwhere(~((matrix >= 0) & (matrix < 1e12) & (matrix == np.round(matrix))))[0]
        raise InputError(
            f"`{name}` has {matrix[row, column]} in {_place(counts, row, 0)}, {_place(counts, column, 1)}. "
            "Give raw read counts: whole numbers from 0 up, with none missing. Round estimated counts first."
        )
    return matrix


def checked_depths(depths: ArrayLike, n_samples: int, name: str) -> NDArray[np.float64]:
    values = _numbers(depths, name)
    if values.shape != (n_samples,) or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"`{name}` must be {n_samples} positive numbers, one for each sample.")
    return values.astype(float)


def _numbers(values: ArrayLike, name: str) -> NDArray:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "iuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold numbers only ({error}).") from error

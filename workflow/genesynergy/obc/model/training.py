"""Counts, labels and depths, checked and normalised."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genesynergy.errors import InputError, check_choice

NORMALISATIONS = ("model", "counts", "raw")


@dataclass(frozen=True)
class Training:
    """`counts` is samples × genes. `depths` have mean 1; `unit` is the mean that they had as given.

    `offsets`, if any, are what the covariates add to each log count, as samples × genes.
    """

    counts: NDArray[np.float32]
    labels: NDArray[np.int8]
    depths: NDArray[np.float32]
    unit: float
    offsets: NDArray[np.float32] | None = None

    @cached_property
    def exposures(self) -> NDArray[np.float32]:
        """The factor by which each sample's depth and covariates multiply each gene's mean count."""
        factors = np.float32(1) if self.offsets is None else np.exp(self.offsets)
        return np.broadcast_to(self.depths[:, None] * factors, self.counts.shape)

    @cached_property
    def log_counts(self) -> NDArray[np.float32]:
        """log(count at the mean depth + ½). Scaling comes first so that zeros say nothing about depth."""
        return np.log(self.counts / self.exposures + 0.5)

    @cached_property
    def poisson_variance(self) -> NDArray[np.float32]:
        """For each gene, about how much of the variance of `log_counts` is Poisson noise."""
        return ((self.counts + 0.1) / (self.counts + 0.4) / (self.counts + 1)).mean(axis=0)

    @cached_property
    def classes(self) -> list[tuple[NDArray, NDArray]]:
        """The counts and exposures of the controls, and of the cases."""
        return [(self.counts[self.labels == y], self.exposures[self.labels == y]) for y in (0, 1)]

    def of_genes(self, genes: ArrayLike) -> Self:
        offsets = None if self.offsets is None else self.offsets.take(np.asarray(genes), axis=1)
        return replace(self, counts=self.counts.take(np.asarray(genes), axis=1), offsets=offsets)


def prepare(counts: ArrayLike, labels: ArrayLike, depths: ArrayLike | None, normalisation: str = "model") -> Training:
    """Check a training set, and normalise it in one of the paper's three ways."""
    matrix = checked_counts(counts, "counts")
    classes = _numbers(labels, "labels")
    if classes.shape != (len(matrix),):
        raise InputError(f"`labels` has shape {classes.shape}, but `counts` has {len(matrix)} samples in its rows.")
    if not np.isin(classes, (0, 1)).all():
        raise InputError("`labels` must be 0 for a control and 1 for a case.")
    if min(classes.sum(), (1 - classes).sum()) < 2:
        raise InputError("`labels` must give each class at least two samples.")
    check_choice("normalisation", normalisation, NORMALISATIONS)
    if normalisation == "raw":
        depths = np.ones(len(matrix))
    given = checked_depths(
        upper_quartiles(counts if hasattr(counts, "axes") else matrix) if depths is None else depths,
        len(matrix),
        "depths",
    )
    relative = (given / given.mean()).astype(np.float32)
    if normalisation == "counts":
        matrix, relative = np.round(matrix / relative[:, None]), np.ones_like(relative)
    return Training(matrix, classes.astype(np.int8), relative, float(given.mean()))


def upper_quartiles(counts: ArrayLike, reference: ArrayLike | None = None) -> NDArray[np.float64]:
    """Each sample's upper quartile, over the genes with any read in `reference` (by default, in `counts`)."""
    matrix = np.asarray(counts)
    seen = (matrix if reference is None else np.asarray(reference)).any(axis=0)
    quartiles = np.quantile(matrix[:, seen], 0.75, axis=1) if seen.any() else np.zeros(len(matrix))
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


def checked_counts(counts: ArrayLike, name: str) -> NDArray[np.float32]:
    matrix = _numbers(counts, name)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"`{name}` must be a matrix of samples × genes, but its shape is {matrix.shape}.")
    wrong = ~((matrix >= 0) & (matrix < 1e12) & (matrix == np.round(matrix)))
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f"`{name}` has {matrix[row, column]} in {_place(counts, row, 0)}, {_place(counts, column, 1)}. "
            "Give raw read counts: whole numbers from 0 up, with none missing. Round estimated counts first."
        )
    return matrix.astype(np.float32, order="C")


def checked_depths(depths: ArrayLike, n_samples: int, name: str) -> NDArray[np.float64]:
    values = _numbers(depths, name)
    if values.shape != (n_samples,) or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"`{name}` must be {n_samples} positive numbers, one for each sample.")
    return values


def _numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold numbers only ({error}).") from error

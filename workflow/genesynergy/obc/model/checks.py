"""Refuses counts, labels and depths that the model cannot take."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genesynergy.errors import InputError


def checked_counts(counts: ArrayLike, name: str) -> NDArray:
    """The counts as an array, which is not a copy if they were one."""
    matrix = _numbers(counts, name)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"`{name}` must be a matrix of samples × genes, but its shape is {matrix.shape}.")
    whole = matrix.dtype.kind != "f" or all(
        (matrix[rows] == np.round(matrix[rows])).all() for rows in row_blocks(matrix)
    )
    if not (whole and matrix.min() >= 0 and matrix.max() < 1e12):
        row, column = np.argwhere(~((matrix >= 0) & (matrix < 1e12) & (matrix == np.round(matrix))))[0]
        raise InputError(
            f"`{name}` has {matrix[row, column]} in {place(counts, row, 0)}, {place(counts, column, 1)}. "
            "Give raw read counts: whole numbers from 0 up, with none missing. Round estimated counts first."
        )
    return matrix


def checked_labels(labels: ArrayLike, n_samples: int) -> NDArray[np.int8]:
    classes = _numbers(labels, "labels")
    if classes.shape != (n_samples,):
        raise InputError(f"`labels` has shape {classes.shape}, but `counts` has {n_samples} samples in its rows.")
    if not np.isin(classes, (0, 1)).all():
        raise InputError("`labels` must be 0 for a control and 1 for a case.")
    if min(classes.sum(), (1 - classes).sum()) < 2:
        raise InputError("`labels` must give each class at least two samples.")
    return classes.astype(np.int8)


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


def place(counts: ArrayLike, position: np.intp, axis: int) -> str:
    """A sample or gene by its name. Only a bare array has none."""
    if hasattr(counts, "axes"):
        return f"{('sample', 'gene')[axis]} {str(counts.axes[axis][position])!r}"
    return f"{('row', 'column')[axis]} {position}"


def row_blocks(matrix: NDArray) -> list[slice]:
    """Rows, so few at a time that the work on them stays in a core's cache."""
    step = max(16, 2**18 // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]

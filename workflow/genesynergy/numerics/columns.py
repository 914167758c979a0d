"""Coding, scaling and screening of samples × variables matrices, one column at a time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
# A few arrays of this many cells stay in a core's cache, where arithmetic on them is several times as fast.
CACHED_CELLS = 2**15


def design_matrix(covariates: pd.DataFrame) -> pd.DataFrame:
    """Numeric columns as they are, then others as indicators of every level but the first. There is no intercept."""
    return covariates if covariates.columns.empty else pd.get_dummies(covariates, drop_first=True).astype(float)


def varies(values: Matrix) -> NDArray[np.bool_]:
    """Whether each column differs between samples by more than rounding."""
    return np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0, initial=0)


def standardise(values: Matrix, ddof: int = 0) -> Matrix:
    """Mean 0 and variance 1; a constant column becomes 0."""
    return (values - values.mean(axis=0)) / np.where(varies(values), values.std(axis=0, ddof=ddof), np.inf)


def by_class(values: Matrix, y: NDArray) -> Matrix:
    """Each sample's values less the mean of its class."""
    return values - np.array([values[y == label].mean(axis=0) for label in (0, 1)])[y.astype(int)]


def unit_length(values: NDArray) -> NDArray:
    """Each column at length 1, or at 0 if it holds only rounding error."""
    squares = np.einsum("i...,i...->...", values, values)
    return values / np.sqrt(np.where(squares > np.finfo(values.dtype).eps, squares, np.inf))


def unit_interval(values: Matrix) -> Matrix:
    """From 0 to 1; a constant column becomes 0."""
    return (values - values.min(axis=0)) / np.where(varies(values), np.ptp(values, axis=0), np.inf)


def winsorise(values: Matrix) -> Matrix:
    """Pull outliers in to half a 5-95% range beyond that range, which is 3.3 SD for normal values."""
    low = np.quantile(values, 0.05, axis=0, method="lower")
    high = np.quantile(values, 0.95, axis=0, method="higher")
    margin = np.where(high > low, (high - low) / 2, np.inf)
    return np.clip(values, low - margin, high + margin)


def independent(values: Matrix) -> list[int]:
    """The positions of the columns that are not combinations of earlier ones."""
    basis = np.empty_like(values, order="F")
    kept: list[int] = []
    for position, column in enumerate(values.T):
        rest = column
        for _ in range(2):  # The second pass removes what rounding left of the first.
            rest = rest - basis[:, : len(kept)] @ (rest @ basis[:, : len(kept)])
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            basis[:, len(kept)] = rest / np.linalg.norm(rest)
            kept.append(position)
    return kept

"""Covariates as the model takes them, for a study and for new samples."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.errors import InputError
from genesynergy.inputs.columns import typed_column
from genesynergy.inputs.names import fold
from genesynergy.numerics.columns import design_matrix
from genesynergy.obc.model.design import Design


def design_of(covariates: pd.DataFrame, pairs: pd.Series | None = None) -> Design:
    """`pairs` names the subject of each sample that has a partner."""
    subjects = np.arange(len(covariates))
    if pairs is not None:
        subjects = np.where(pairs.isna(), subjects, len(subjects) + pd.factorize(pairs)[0])
    return Design(design_matrix(covariates).to_numpy(float), subjects)


def of_new_samples(sheet: pd.DataFrame | None, own: pd.DataFrame, source: str) -> pd.DataFrame:
    """Those of a study's `own` covariates that a sheet has values of, typed alike. A level that is new is missing."""
    if sheet is None:
        return pd.DataFrame()
    columns = {}
    for name in (name for name in own if fold(str(name)) in map(fold, map(str, sheet))):
        numeric = pd.api.types.is_numeric_dtype(own[name])
        values = typed_column(
            sheet.rename(columns=str), str(name), {"numeric" if numeric else "categorical": [str(name)]}, source
        )
        if not numeric:
            levels = own[name].astype("category").cat.categories
            known = {fold(str(level)): level for level in levels} | {str(level): level for level in levels}
            values = values.astype(object).map(
                lambda cell, known=known: known.get(cell, known.get(fold(cell))), "ignore"
            )
            values = values.astype(pd.CategoricalDtype(levels))
        if values.notna().any():
            columns[name] = values
    return pd.DataFrame(columns, sheet.index)


def coded(covariates: pd.DataFrame, n_samples: int) -> NDArray[np.float64]:
    """New samples' covariates as the columns of `design_of`, with NaN for what is missing."""
    if covariates.columns.empty:
        return np.empty((n_samples, 0))
    numbers = covariates.select_dtypes("number")
    categories = (covariates[[name]] for name in covariates if name not in numbers)
    indicators = (design_matrix(own).mask(own.iloc[:, 0].isna(), axis=0) for own in categories)
    return pd.concat([numbers, *indicators], axis=1).to_numpy(float)


def given_covariates(covariates: Any, n_samples: int) -> pd.DataFrame:
    """The argument of a Python call: a table, a column or a matrix, with text for categories."""
    table = pd.DataFrame(index=range(n_samples)) if covariates is None else pd.DataFrame(covariates).infer_objects()
    if len(table) != n_samples:
        raise InputError(f"`covariates` has {len(table)} rows, and must have one for each of the {n_samples} samples.")
    if table.isna().any(axis=None) or not np.isfinite(table.select_dtypes("number")).all(axis=None):
        raise InputError("`covariates` has a missing or infinite value. Fill it in, or leave that sample out.")
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))

"""Checks what `scan` is given, and lines its samples up."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesynergy.errors import InputError, listing
from genesynergy.numerics.alignment import aligned
from genesynergy.numerics.columns import Matrix


class Given(NamedTuple):
    """The arguments, with the same samples in the same order. Only `strata` may lack values."""

    y: Matrix
    genes: pd.DataFrame
    pathway: pd.DataFrame
    covariates: pd.DataFrame
    strata: pd.Series
    background: pd.DataFrame | None
    depths: Matrix | None


def tables(y: Any, genes: Any, pathway: Any, covariates: Any, strata: Any, background: Any, depths: Any) -> Given:
    """Those that name their samples join by name."""
    given = {"y": y, "genes": genes, "pathway": pathway}
    given["covariates"] = np.empty((*np.shape(y)[:1], 0)) if covariates is None else covariates
    optional = {"strata": strata, "background": background, "depths": depths}
    given |= {name: value for name, value in optional.items() if value is not None}
    for name, value in given.items():
        if np.ndim(value) not in (1, 2):
            raise InputError(f"`{name}` must be a vector or a table with samples in rows.")
        if len(value) != len(y):
            raise InputError(f"`{name}` has {len(value):,} rows and `y` has {len(y):,}. Put samples in rows.")
    frames = {name: pd.DataFrame(value) for name, value in zip(given, aligned(**given), strict=True)}
    for name in ("strata", "depths"):
        if name in frames and frames[name].shape[1] != 1:
            raise InputError(f"`{name}` must be one column, but it has {frames[name].shape[1]:,}.")
    subjects = frames.pop("strata").iloc[:, 0] if strata is not None else pd.Series(np.nan, range(len(y)))
    typed = frames["covariates"].infer_objects()
    frames = {name: _numbers(name, frame) for name, frame in frames.items()}
    labels = frames["y"].to_numpy()
    if labels.shape[1] != 1 or set(labels[:, 0]) != {0, 1}:
        found = listing(np.unique(labels))
        raise InputError(f"`y` must be one column with both 0 (control) and 1 (case), but it holds {found}.")
    for name in ("pathway", "background"):
        if name in frames and frames[name].columns.empty:
            raise InputError(f"`{name}` has no columns. Give it one for each of its genes.")
    sizes = frames["depths"].to_numpy()[:, 0] if depths is not None else None
    if sizes is not None and sizes.min() <= 0:
        raise InputError("`depths` must be positive. Give each library's number of reads.")
    study = (
        frames["background"].set_axis(range(frames["background"].shape[1]), axis=1) if "background" in frames else None
    )
    return Given(labels[:, 0], frames["genes"], frames["pathway"], typed, subjects, study, sizes)


def among(background: pd.DataFrame, pathway: pd.DataFrame) -> pd.Index:
    """The columns of `background` that hold a member's values, as arrays have no names to go by."""
    members = {column.tobytes() for column in pathway.to_numpy().T}
    return background.columns[[column.tobytes() in members for column in background.to_numpy().T]]


def _numbers(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    if name == "covariates" and not frame.isna().any(axis=None):
        frame = frame.infer_objects().select_dtypes(exclude=["object", "string", "category"])
    elif name == "covariates":
        frame = frame.isna().astype(float).replace(1, np.nan)
    try:
        frame = frame.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold numbers ({error}). Code two groups as 0 and 1.") from error
    rows, columns = np.nonzero(~np.isfinite(frame.to_numpy()))
    if len(rows):
        place = f"row {frame.index[rows[0]]}, column {frame.columns[columns[0]]}"
        raise InputError(f"`{name}` has a missing or infinite value in {place}. Drop that sample or column.")
    return frame

"""Arrays and tables in the compact form that scripts/data.js reads: base64 within JSON, decoded only when needed."""

from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from genesynergy.report.parts import Column, Table

Json = dict[str, Any]
NUMBERS = ("count", "two", "three", "p", "percent")


def whole(values: ArrayLike) -> Json:
    """Integers from 0, in the fewest bytes. Zeros at the end are left off."""
    array = np.trim_zeros(np.asarray(values, np.int64), "b")
    return _array(array.astype(np.min_scalar_type(array.max(initial=0))))


def reals(values: ArrayLike, exact: bool = False) -> Json:
    """Numbers to seven digits, or in full where those would lose a count or a tiny p. NaNs at the end are left off."""
    array = np.asarray(values, float)
    array = array[: np.flatnonzero(~np.isnan(array)).max(initial=-1) + 1]
    sizes = np.abs(array[array != 0])
    return _array(array if exact or ((sizes < 1e-37) | (sizes > 1e7)).any() else array.astype(np.float32))


def byte_rows(matrix: NDArray[np.uint8]) -> str:
    """Rows are padded to a multiple of three bytes, so that one row can be decoded without the others."""
    return b64encode(np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % 3)]).tobytes()).decode()


def places(index: pd.Index, names: Any) -> NDArray[np.intp]:
    """Each name's place in `index`, counted from 1. It is 0 for a name that is missing."""
    return index.get_indexer(pd.Index(names, dtype=object)) + 1


def table(table: Table, genes: pd.Index, pathways: pd.Index) -> Json:
    """Columns that the frame lacks, or that are empty, are left out."""
    columns = (_column(table.frame, column, genes, pathways) for column in table.columns)
    views = {name: whole(mask) for name, mask in table.views.items() if 0 < mask.sum() < len(mask)}
    told = {key: getattr(table, key) for key in ("key", "title", "caption", "file", "opens", "left_out")}
    return told | {
        "length": len(table.frame),
        "columns": list(filter(None, columns)),
        "views": list(views.items()),
        "first_view": next(iter(table.views), None),
    }


def _column(frame: pd.DataFrame, column: Column, genes: pd.Index, pathways: pd.Index) -> Json | None:
    keys = [key for key in np.atleast_1d(column.key).tolist() if key in frame]
    words = None
    if column.kind in NUMBERS:
        parts = [reals(frame[key].to_numpy(float, na_value=np.nan)) for key in keys]
    elif column.kind in ("text", "long") and keys:
        codes, found = pd.factorize(frame[keys[0]])
        parts, words = [whole(codes + 1)], ["", *map(str, found)]
    else:
        parts = [whole(places(genes if "gene" in column.kind else pathways, frame[key])) for key in keys]
    parts = [part for part in parts if part["bytes"]]
    return column._asdict() | {"parts": parts, "words": words} if parts else None


def _array(array: NDArray) -> Json:
    return {"type": array.dtype.name, "bytes": b64encode(array.tobytes()).decode()}

"""Reads numbers with named rows and columns: text, a workbook, Parquet, h5ad, R's files, or their like in memory."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.errors import InputError, listing
from genesynergy.inputs.names import ANY_ID, COUNTS, GENE_FACTS, OTHER_FACTS, choose_counts, is_a, tidy
from genesynergy.inputs.numbers import MISSING, NUMBER, SURELY_DECIMAL, parse_lines
from genesynergy.inputs.tables import Table, open_table
from genesynergy.inputs.text import HDF5, PARQUET, R_DATA, WORKBOOK, form_of, parsing
from genesynergy.store.atomic import AnyPath

CELLS_IN_A_BLOCK = 2**21
STAR_COLUMNS = ["unstranded", "stranded_first", "stranded_second"]
_FACTS = "|".join([*GENE_FACTS.values(), OTHER_FACTS])
# What R and pandas call a column that had no header, and what people call row numbers.
_UNNAMED = re.compile(r"|X(\.\d+)?|Unnamed: [\d.]+|\.\.\.\d+|index|level_0|(?i:no\.?|nr\.?|#|row|rank)")

# A column with thousands separators is a sample too, which is refused for them and not skipped as text.
_DIGITS = re.compile(rf"{NUMBER.pattern}|\d{{1,3}}([.,' ]\d{{3}})+([.,]\d+)?")


@dataclass
class Matrix:
    """`values` is rows × columns, with NaN for a missing value. `facts` holds what the file says of each row."""

    values: NDArray
    rows: list[str]
    columns: list[str]
    format: str
    facts: dict[str, list[str]] = field(default_factory=dict)
    id_header: str = ""
    notes: list[str] = field(default_factory=list)

    def transposed(self) -> "Matrix":
        return Matrix(self.values.T, self.columns, self.rows, self.format, notes=self.notes)


def read_matrix(path: AnyPath, max_cells: int, counts_in: str | None = None) -> Matrix:
    """Read a file as it is laid out. `counts_in` picks one of its layers, objects, worksheets or kinds of column."""
    form = form_of(path)
    if form == HDF5:
        return _read_h5ad(Path(path), max_cells, counts_in)
    if form == PARQUET:
        return _read_parquet(Path(path), max_cells)
    if form == R_DATA:
        from genesynergy.inputs.r_data import read_counts

        frame, name = read_counts(Path(path), counts_in)
        return _from_frame(frame, f"R ({name})" if name else "R", max_cells, path)
    with open_table(path, counts_in or "", "raw count", "count") as table:
        return _read_table(table, "workbook" if form == WORKBOOK else "text", max_cells, counts_in)


def matrix_in_memory(counts: Any, max_cells: int, counts_in: str | None = None) -> Matrix:
    """An AnnData or a DataFrame, read as its file would be."""
    if hasattr(counts, "obs"):
        data = counts.to_memory() if counts.isbacked else counts
        parts = {"obs": data.obs, "var": data.var, "X": data.X, "layers": data.layers}
        parts |= {f"layers/{name}": layer for name, layer in data.layers.items()}
        parts |= {"raw/X": data.raw.X, "raw/var": data.raw.var} if data.raw else {}
        return _annotated(parts, lambda part: part, "AnnData", max_cells, counts_in, "The AnnData")
    if not isinstance(counts, pd.DataFrame):
        raise InputError(f"The counts must be an AnnData, a DataFrame or a path, not {type(counts).__name__}.")
    return _from_frame(counts, "DataFrame", max_cells, "The DataFrame")


def _from_frame(frame: pd.DataFrame, form: str, max_cells: int, source: object) -> Matrix:
    check_size(frame.size, max_cells, source)
    header, types = texts(pd.Index([frame.index.name, *frame])), [np.dtype(object), *frame.dtypes]
    # There may be a column for each gene, and a Series for each of those would take seconds.
    plain = np.array([isinstance(each, np.dtype) and each.kind in "iuf" for each in types])

    def column(j: int) -> pd.Series | pd.Index:
        return frame.iloc[:, j - 1] if j else frame.index

    samples = [["0"] if each.kind in "iuf" else texts(column(j)[:200]) for j, each in enumerate(types)]
    key, numeric, kept = _layout(header, samples, source)
    values, places = np.empty((len(frame), len(numeric)), order="F"), np.array(numeric)
    values[:, plain[places]] = frame.iloc[:, places[plain[places]] - 1].to_numpy()
    try:
        for place in np.flatnonzero(~plain[places]):
            values[:, place] = column(numeric[place]).to_numpy(float, na_value=np.nan)
    except ValueError as error:
        raise InputError(f"{source} has text among its counts ({error}). Give raw counts.") from error
    facts = {kind: texts(column(j)) for kind, j in kept.items()}
    return Matrix(_compact(values), texts(column(key)), [header[j] for j in numeric], form, facts, header[key])


def check_size(cells: float, max_cells: int, source: object) -> None:
    """Refuse a matrix past the limit."""
    if cells > max_cells:
        raise InputError(
            f"{source} holds about {cells:,.0f} counts (genes × samples), and the limit is {max_cells:,}. "
            "Keep only the samples that you compare, or raise `inputs.max_cells`: each takes up to 20 bytes of memory."
        )


def _read_table(table: Table, form: str, max_cells: int, counts_in: str | None) -> Matrix:
    if any(row[0].startswith(("!Series_", "!Sample_")) for row in (*table.above, table.header)):
        raise InputError(f"{table.path} is a GEO series matrix. Give it as `samples`; the counts are another file.")
    _restore_first_row(table)
    if not table.head:
        raise InputError(f"{table.path} has no rows below its header. It may be truncated.")
    samples = [[row[j] for row in table.head] for j in range(len(table.header))]
    key, numeric, kept = _layout(table.header, samples, table.path)
    numeric, notes = _under_two_headers(table, numeric, counts_in)
    labels = sorted(set(range(len(table.header))) - set(numeric))
    named: dict[int, list[str]] = {j: [] for j in (key, *kept.values())}
    blocks, marks, decimal = [], set(), False
    rows = _labels_and_numbers(table, labels, numeric)
    while batch := list(islice(rows, 1 + CELLS_IN_A_BLOCK // len(numeric))):
        text = "\n".join(numbers for _, _, numbers in batch)
        try:
            blocks.append(_compact(parse_lines(text)).reshape(len(batch), len(numeric)))
        except ValueError as error:
            raise _not_a_number(table, numeric, batch) from error
        for j, column in named.items():
            position = labels.index(j)
            column += [tidy(cells[position]) for _, cells, _ in batch]
        marks |= {mark for mark in ".," if mark in text}
        decimal = decimal or bool(marks and SURELY_DECIMAL.search(text))
        cells = len(named[key]) * len(numeric)
        # The first lines may be shorter than the rest, so the estimate has to be well past the limit.
        estimate = cells / table.share_read()
        check_size(estimate if estimate > 2 * max_cells else cells, max_cells, table.path)
    if len(marks) > 1 or (marks and not decimal):
        raise InputError(
            f"{table.path} has numbers like 1{min(marks)}234, where {min(marks)!r} may separate thousands or mark "
            "decimals. Save the counts without thousands separators."
        )
    if table.header[1:6] == ["Chr", "Start", "End", "Strand", "Length"]:
        form = "featureCounts"
    if any(row[0].startswith("##annotation=") for row in table.above):
        form = "recount3"
    facts, columns = {kind: named[j] for kind, j in kept.items()}, [table.header[j] for j in numeric]
    return Matrix(_stack(blocks), named[key], columns, form, facts, table.header[key], notes)


def _under_two_headers(table: Table, numeric: list[int], counts_in: str | None) -> tuple[list[int], list[str]]:
    """Of two header rows, make the one with the samples the header. Gives the columns of counts, and notes."""
    # Beside a gene's id, one word is rather a faulty count.
    below = [table.head[0][j] for j in numeric if table.head[0][j] not in MISSING]
    if len(below) > bool(table.head[0][0]) and not any(
        _DIGITS.fullmatch(cell) or cell.startswith("#") for cell in below
    ):
        rows = [table.header, table.head[0]]
        next(table.lines)
    elif len({table.header[j] for j in numeric}) < len(numeric) and table.above and sum(map(bool, table.above[-1])) > 1:
        rows = [table.above[-1] + [""] * len(table.header), table.header]
    else:
        return numeric, []
    # A cell that was merged over several columns is written in the first alone.
    both = [pd.Series([row[j] or None for j in numeric], dtype="string").ffill().fillna("").tolist() for row in rows]
    names, kinds = sorted(both, key=lambda row: (any(is_a(COUNTS, cell) for cell in row), -len(set(row))))
    holds, wanted = f"{table.path} has two header rows, with columns of the kinds", set(kinds)
    if len(set(names)) < len(names):
        wanted = {choose_counts(dict.fromkeys(kinds), counts_in, holds)}
    for j, name in zip(numeric, names, strict=True):
        table.header[j] = name
    note = f"{table.path.name} has two header rows. The columns marked {listing(sorted(wanted))} are read."
    return [j for j, kind in zip(numeric, kinds, strict=True) if kind in wanted], [note]


def _restore_first_row(table: Table) -> None:
    """HTSeq and STAR write no header: their first line is data."""
    width = 1 + max(j for row in (table.header, *table.head) for j, cell in enumerate(row) if cell)
    width = min(width, len(table.header))
    first, last = table.header[0], table.header[width - 1]
    # Between the id and the count, HTSeq may put attributes such as the gene's name.
    attributes = [row[1 : width - 1] for row in (table.header, *table.head[:1])]
    one_count = width > 1 and not any(NUMBER.fullmatch(cell) for cells in attributes for cell in cells)
    is_data = first and not is_a(f"{ANY_ID}|{_FACTS}", first) and (last in MISSING or NUMBER.fullmatch(last))
    if first == "N_unmapped" and width == 1 + len(STAR_COLUMNS):
        header = ["gene", *STAR_COLUMNS]
    elif one_count and is_data:
        header = ["gene", *["description"] * (width - 2), "count"]
    elif re.match(r"ENS[A-Z]*[GT]\d{11}", first) and is_data:
        raise InputError(f"{table.path} has no header: it opens with {first!r}. Add a line that names the samples.")
    else:
        return
    table.head.insert(0, table.header)
    table.lines = chain([table.header_line], table.lines)
    table.header = header


def _layout(header: Sequence[str], samples: list[list[str]], source: object) -> tuple[int, list[int], dict[str, int]]:
    """The column of ids, the columns of numbers and those of facts, from each column's name and first cells."""
    filled = [[cell for cell in cells if cell not in MISSING] for cells in samples]
    used = [j for j, name in enumerate(header) if name or filled[j]]
    text = [j for j in used if 2 * sum(not _DIGITS.fullmatch(cell) for cell in filled[j]) > len(filled[j])]
    named = [j for j in used if is_a(ANY_ID, header[j])]
    key = used[0]
    if named and key not in named and (header[key] or key not in text):
        key = named[0]
    varied = [j for j in text if len(set(filled[j])) > len(filled[j]) / 2 and not is_a(OTHER_FACTS, header[j])]
    # Each time that a table is saved with its row numbers, they come before the ids, which may be numbers too.
    opening = list(takewhile(lambda j: _UNNAMED.fullmatch(header[j]), used)) if key not in text else []
    other = [j for j in (*named, *varied, *opening[-1:]) if j != key]
    numbering = [j for j in used if j <= max([key, *other[:1]]) and _UNNAMED.fullmatch(header[j])]
    labels = {key, *text, *named, *numbering}
    numeric = [j for j in used if j not in labels and not is_a(_FACTS, header[j])]
    if not numeric:
        raise InputError(
            f"{source} has no column of counts, only {listing(header[j] for j in used)}. "
            "It needs a column of gene ids and one for each sample."
        )
    return key, numeric, _fact_columns(header, other)


def _fact_columns(header: Sequence[str], other_ids: list[int]) -> dict[str, int]:
    facts = {kind: j for j, name in enumerate(header) for kind, pattern in GENE_FACTS.items() if is_a(pattern, name)}
    return facts | ({"other_id": other_ids[0]} if other_ids else {})


def _labels_and_numbers(table: Table, labels: list[int], numeric: list[int]) -> Iterator[tuple[int, list[str], str]]:
    """For each row: its line number, its label cells, and its numbers as text, one to a line."""
    delimiter, lead = table.delimiter, len(labels)
    labels_first = numeric[0] == lead and delimiter != " "
    for number, line in table.lines:
        # Most lines need no splitting into cells, which would take most of the time.
        *cells, rest = line.split(delimiter, lead)
        if labels_first and rest.count(delimiter) == len(numeric) - 1 and '"' not in rest and rest[-1:].isdigit():
            if '"' in line:
                cells = table.split(delimiter.join(cells))
            if len(cells) == lead and not line.startswith("#"):
                yield number, cells, rest.replace(delimiter, "\n")
                continue
        if row := table.cells(number, line):
            if len(row) <= numeric[-1]:
                raise InputError(
                    f"{table.path}, line {number}: {len(row)} fields, but the header has {len(table.header)}. "
                    "The file is truncated or lacks counts there; copy or make it again."
                )
            row += [""] * (len(table.header) - len(row))
            yield number, [row[j] for j in labels], "\n".join([row[j].strip() for j in numeric])


def _not_a_number(table: Table, numeric: list[int], batch: list[tuple[int, list[str], str]]) -> InputError:
    for number, _, numbers in batch:
        for j, cell in zip(numeric, numbers.split("\n"), strict=True):
            if cell not in MISSING and not (cell.isascii() and NUMBER.fullmatch(cell.strip())):
                return InputError(
                    f"{table.path}, line {number}, column {table.header[j]!r}: {cell!r} is not a number. "
                    "Give raw counts, without units or thousands separators."
                )
    return InputError(f"{table.path}: a count from line {batch[0][0]} on is not a number. Give raw counts.")


def _compact(values: NDArray) -> NDArray:
    """Whole numbers in half the memory."""
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int32)
    return whole if np.array_equal(whole, values) else values.astype(float)


def _stack(blocks: list[NDArray]) -> NDArray:
    """Join blocks of rows and empty the list on the way, so that the matrix is never in memory twice."""
    end = sum(map(len, blocks))
    values = np.empty((end, blocks[0].shape[1]), np.result_type(*{block.dtype for block in blocks}))
    while blocks:
        block = blocks.pop()
        values[end - len(block) : end] = block
        end -= len(block)
    return values


def texts(column: pd.Series | pd.Index) -> list[str]:
    return ["" if pd.isna(cell) else tidy(str(cell)) for cell in pd.Series(column).convert_dtypes()]


def _read_parquet(path: Path, max_cells: int) -> Matrix:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with parsing(path, PARQUET) as content, pq.ParquetFile(content) as file:
        schema, height = file.schema_arrow, file.metadata.num_rows
        check_size(height * (len(schema) - 1), max_cells, path)
        # pandas stores its index last.
        index = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
        stored = [*index, *(name for name in schema.names if name not in index)]
        header = ["" if name.startswith("__index_level") else tidy(name) for name in stored]

        def cells(j: int) -> list[str]:
            return texts(file.read([stored[j]])[0].to_pandas())

        numbers = {column.name for column in schema if pa.types.is_primitive(column.type)}
        samples = [["0"] if j and name in numbers else cells(j)[:200] for j, name in enumerate(stored)]
        key, numeric, kept = _layout(header, samples, path)
        blocks, step = [], 1 + 4 * CELLS_IN_A_BLOCK // height
        for start in range(0, len(numeric), step):
            part = file.read([stored[j] for j in numeric[start : start + step]])
            blocks.append(_compact(np.array([column.to_numpy() for column in part.columns], dtype=float)))
        facts = {kind: cells(j) for kind, j in kept.items()}
        return Matrix(_stack(blocks).T, cells(key), [header[j] for j in numeric], "Parquet", facts, header[key])


def _read_h5ad(path: Path, max_cells: int, counts_in: str | None) -> Matrix:
    import h5py
    from anndata.io import read_elem

    with parsing(path, "an h5ad file") as content, h5py.File(content) as file:
        if "obs" not in file:
            raise InputError(f"{path} is HDF5 but not h5ad: it holds {listing(file)}. Give the counts as a table.")
        return _annotated(file, read_elem, "h5ad", max_cells, counts_in, path)


def _annotated(
    parts: Any, read: Callable[[Any], Any], form: str, max_cells: int, counts_in: str | None, source: object
) -> Matrix:
    from scipy.sparse import issparse

    def reading(layer: str) -> Matrix:
        genes = read(parts["raw/var" if layer == "raw/X" else "var"])
        check_size(len(samples) * len(genes), max_cells, source)
        stored = read(parts[layer])
        values = _compact(stored.toarray() if issparse(stored) else np.asarray(stored)).T
        kept = _fact_columns(list(genes), [j for j, name in enumerate(genes) if is_a(f"{ANY_ID}|geneids", name)])
        facts = {kind: texts(genes.iloc[:, j]) for kind, j in kept.items()}
        return Matrix(values, texts(genes.index), samples, f"{form} ({layer})", facts, genes.index.name or "")

    samples, layers = texts(read(parts["obs"]).index), [name for name in parts.get("layers", ()) if name]
    names = [name for name in ("X", "raw/X", *(f"layers/{name}" for name in layers)) if parts.get(name) is not None]
    if not names:
        raise InputError(f"{source} has no X and no layer. Put the raw counts in one of them.")
    # scanpy's users keep the counts in a layer, or in `raw`, once they have normalised X.
    if not counts_in and not any(is_a(COUNTS, name) for name in layers):
        whole = next((each for each in map(reading, names) if each.values.dtype == np.int32), None)
        if whole is None or "layers/" not in whole.format:
            return whole or reading(names[0])
    return reading(choose_counts(names, counts_in, f"{source} holds"))

"""Sources whose cells have types: DataFrames, parquet files and sheets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats
from blendrec.reading import limits
from blendrec.reading.options import FileOptions
from blendrec.reading.source import HEAD_ROWS, Cells, Request, Row, Source, gather

# Arrow computes little on these types.
PLAIN_TYPES = {pa.float16(): pa.float32(), pa.string_view(): pa.large_string()}


def cell_text(cell: Any) -> str:
    """A cell as a CSV would spell it, so that the id 12.0 of a sheet is 12."""
    if isinstance(cell, float) and cell.is_integer():
        exact = abs(cell) < 2**53
        return str(int(cell)) if exact else np.format_float_scientific(cell, trim="-")
    return "" if pd.isna(cell) is True else str(cell)


class Sheet(Source):
    unit = "row"

    def __init__(self, name: str, cells: list[list[Any]], options: FileOptions) -> None:
        super().__init__(name, options)
        self.how["format"] = "workbook"
        self.cells = cells
        self.head = self.look(self._rows(0))

    def _rows(self, after: int) -> Iterator[Row]:
        for line, cells in enumerate(self.cells[after:], after + 1):
            yield Row(line, [cell_text(cell) for cell in cells])

    def read(self, request: Request) -> Cells:
        return gather(self._rows(request.after), request.columns)


class Frame(Source):
    """Its names are row 0. Columns that are merely numbered from 0 have no names."""

    unit = "row"
    typed = True

    def __init__(self, name: str, frame: pd.DataFrame, kind: str, options: FileOptions) -> None:
        super().__init__(name, options)
        self.how["format"] = kind
        limits.check_columns(name, frame.shape[1])
        named = list(frame.columns) != list(range(frame.shape[1]))
        if any(frame.index.names) or not pd.api.types.is_numeric_dtype(frame.index):
            named = True
            if not set(frame.index.names) & set(frame.columns):
                labels = [label or "" for label in frame.index.names]
                frame = frame.reset_index(names=labels, allow_duplicates=True)
        self.columns, self.count = [_without_views(own) for _, own in frame.items()], len(frame)
        top = zip(*(own.array[:HEAD_ROWS].tolist() for own in self.columns), strict=True)
        rows = enumerate([list(frame.columns) if named else [], *top])
        head = (Row(line, [cell_text(cell).strip() for cell in cells]) for line, cells in rows)
        self.head = [row for row in head if row.filled]

    def read(self, request: Request) -> Cells:
        return [_as_arrow(self.columns[at]) for at in request.columns], range(1, self.count + 1)

    def vectors(self, at: int) -> Floats | None:
        try:
            lists = pa.chunked_array(pa.table({"": pa.array(self.columns[at])})[0])
        except pa.ArrowException, OverflowError:
            return None
        if not (_is_list(lists.type) and pa.types.is_floating(lists.type.value_type)):
            return None
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        if len(np.unique(lengths[lengths > 0])) != 1:
            return None
        matrix = np.full((len(lists), lengths.max()), np.nan, np.float32)
        matrix[lengths > 0] = pc.list_flatten(lists).to_numpy().reshape(-1, lengths.max())
        return matrix


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _without_views(column: pd.Series) -> pd.Series:
    """pandas can hold a column of Arrow's string views, but cannot convert it."""
    kind = column.dtype
    if isinstance(kind, pd.ArrowDtype) and pa.types.is_string_view(kind.pyarrow_dtype):
        return pd.Series(pd.arrays.ArrowExtensionArray(_as_arrow(column)))
    return column


def _as_arrow(column: pd.Series) -> pa.ChunkedArray:
    try:
        values = pa.chunked_array(pa.table({"": pa.array(column, from_pandas=True)})[0])
        if pa.types.is_binary(values.type) or pa.types.is_large_binary(values.type):
            return values.cast(pa.large_string())
        if _is_list(values.type):
            return pc.binary_join(values.cast(pa.list_(pa.string())), "|")
        values[:1].cast(pa.string())
    except pa.ArrowException, OverflowError:  # Mixed types, or one that Arrow cannot spell.
        return pa.chunked_array([[cell_text(cell) for cell in column]], pa.string())
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    return values.cast(PLAIN_TYPES.get(values.type, values.type))

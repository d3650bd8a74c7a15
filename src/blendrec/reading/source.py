"""What every kind of file offers: a look at its first rows, and then chosen columns in full."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from blendrec.arrays import Floats, Ints
from blendrec.errors import BlendrecError
from blendrec.reading import limits
from blendrec.reading.options import FileOptions

HEAD_ROWS = 100


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Request(NamedTuple):
    """The `columns` of the rows after line `after`. Rows have `width` fields, unless it is None."""

    columns: list[int]
    after: int
    width: int | None


Cells = tuple[list[pa.ChunkedArray], Ints | range]  # The columns, and each row's line.


def shown(value: str) -> str:
    return repr(value if len(value) <= 80 else value[:77] + "...")


class Source(ABC):
    unit = "line"
    typed = False  # Whether the column names and types are given, as in parquet.

    def __init__(self, name: str, options: FileOptions) -> None:
        self.name = name
        self.options = options
        self.head: list[Row] = []  # The first rows that are not empty, with trimmed cells.
        self.how: dict[str, str] = {}
        self.skipped: dict[str, int] = {}
        self.notes: list[str] = []

    @abstractmethod
    def read(self, request: Request) -> Cells: ...

    def vectors(self, at: int) -> Floats | None:
        """A column that holds as many floats in each cell, as a matrix. An empty cell is NaN."""
        return None

    def error(self, problem: str, line: int | None = None) -> BlendrecError:
        place = "" if line is None else f", {self.unit} {line}"
        return BlendrecError(f"{self.name}{place}: {problem}")

    def skip(self, reason: str, count: int) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + int(count)

    def refuse(self, line: int, problem: str, fix: str, count: int = 1) -> None:
        """Stop at a broken row, the first of `count` such, or count them if the user asked to."""
        if not self.options.skip_bad_rows:
            more = f" (and {count - 1:,} more like it)" if count > 1 else ""
            raise self.error(
                f"{problem}{more}. {fix} To leave such rows out, set the option `skip_bad_rows`.",
                line,
            )
        if len(self.notes) < 10:
            self.notes.append(f"skipped {self.unit} {line}: {problem}")
        self.skip("broken", count)

    def look(self, rows: Iterable[Row]) -> list[Row]:
        """The `head` of these rows."""
        start = self.options.skip_lines or 0
        trimmed = (self._trimmed(row) for row in rows if row.line > start)
        return list(islice((row for row in trimmed if row.filled), HEAD_ROWS))

    def _trimmed(self, row: Row) -> Row:
        limits.check_columns(self.name, len(row.cells))
        return Row(row.line, [cell.strip() for cell in row.cells])


def gather(rows: Iterator[Row], columns: list[int]) -> Cells:
    """Columns from rows, a batch at a time. A short row ends in empty cells."""
    chunks: list[list[pa.Array]] = [[] for _ in columns]
    lines = [np.empty(0, np.int64)]
    while batch := list(islice(rows, 512)):
        lines.append(np.array([row.line for row in batch]))
        for chunk, at in zip(chunks, columns, strict=True):
            chunk.append(pa.array([c[at] if at < len(c) else "" for _, c in batch], pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.concatenate(lines)

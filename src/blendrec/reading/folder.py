"""A folder of parts as one table."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from blendrec.errors import BlendrecError
from blendrec.reading.options import FileOptions
from blendrec.reading.source import Cells, Request, Source
from blendrec.reading.table import as_text


class Folder(Source):
    """Its head is that of the first part with data. Its lines count on from part to part."""

    def __init__(self, name: str, parts: Iterator[Source], options: FileOptions) -> None:
        super().__init__(name, options)
        filled = (part for part in parts if part.head)
        opened = []
        for part in filled:
            opened.append(part)
            if len(part.head) > 1:
                break
        if not opened:
            raise BlendrecError(f"{name}: the folder has no data.")
        first = opened[-1]
        self.head, self.typed, self.unit = first.head, first.typed, first.unit
        self.how = dict(first.how)
        self.parts = chain(opened, filled)
        self.names: list[str] = []
        self.starts: list[int] = []  # For each part that was read, the lines before it.

    def error(self, problem: str, line: int | None = None) -> BlendrecError:
        if line is None or not self.starts:
            return super().error(problem, line)
        part = bisect_left(self.starts, line) - 1
        place = f"{self.names[part]}, {self.unit} {line - self.starts[part]}"
        return BlendrecError(f"{place}: {problem}")

    def read(self, request: Request) -> Cells:
        pieces, lines, start = [], [], 0
        for part in self.parts:
            columns, own_lines = part.read(self._request_for(part, request))
            pieces.append(columns)
            lines.append(np.asarray(own_lines, np.int64) + start)
            self.names.append(part.name)
            self.starts.append(start)
            start += max(own_lines[-1:], default=0)
            self.notes += part.notes
            for reason, count in part.skipped.items():
                self.skip(reason, count)
        self.how["parts"] = str(len(pieces))
        return [_joined(column) for column in zip(*pieces, strict=True)], np.concatenate(lines)

    def _request_for(self, part: Source, request: Request) -> Request:
        """The same columns, wherever this part's header has them."""
        ours, theirs = (dict(source.head).get(request.after, []) for source in (self, part))
        if ours == theirs and part.typed == self.typed:
            return request
        wanted = [ours[at] for at in request.columns] if ours else []
        if not wanted or part.typed != self.typed or not set(wanted) <= set(theirs):
            raise part.error("its columns are not those of the other parts. Give a single file.")
        width = request.width and len(theirs)
        return Request([theirs.index(name) for name in wanted], request.after, width)


def _joined(pieces: tuple[pa.ChunkedArray, ...]) -> pa.ChunkedArray:
    if len({piece.type for piece in pieces}) > 1:
        pieces = tuple(map(as_text, pieces))
    return pa.chunked_array([*piece.chunks for piece in pieces], pieces[0].type)

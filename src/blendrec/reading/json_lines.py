"""JSON Lines: an object per line, whose keys are the columns."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from blendrec.reading import limits
from blendrec.reading.options import FileOptions
from blendrec.reading.source import HEAD_ROWS, Cells, Request, Row, gather, shown
from blendrec.reading.text import Text
from blendrec.reading.typed import cell_text


class JsonLines(Text):
    """The keys of the first objects are line 0."""

    typed = True

    def __init__(self, name: str, data: bytes, options: FileOptions) -> None:
        super().__init__(name, data, options)
        self.how["format"] = "JSON Lines"
        self.first = dict(islice(self._objects(), HEAD_ROWS))
        self.keys = list(dict.fromkeys(*record for record in self.first.values()))
        limits.check_columns(name, len(self.keys))
        rows = (_row(line, record, self.keys) for line, record in self.first.items())
        self.head = [Row(0, self.keys), *self.look(rows)]

    def _objects(self, counting: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
        """With their lines. Only one pass may be `counting` the broken lines that it skips."""
        for line, text in enumerate(self.lines(0), 1):
            try:
                record = json.loads(text)
            except ValueError, RecursionError:
                record = None
            if isinstance(record, dict):
                yield line, record
            elif text.strip() and (counting or not self.options.skip_bad_rows):
                fix = 'JSON Lines has one on each line, as in {"user": 1, "item": 2, "rating": 3}.'
                self.refuse(line, f"{shown(text.strip())} is not a JSON object", fix)

    def read(self, request: Request) -> Cells:
        keys = [self.keys[at] for at in request.columns]
        rows = (_row(line, record, keys) for line, record in self._objects(counting=True))
        cells = self._read_regular(keys) or gather(rows, list(range(len(keys))))
        self.data = b""
        return cells

    def _read_regular(self, keys: list[str]) -> Cells | None:
        """Arrow's fast read, if each key keeps to one type. Left to infer, it would change ids."""
        schema = pa.schema({key: self._type_of(key) for key in keys})
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(self.data),
                pyarrow.json.ReadOptions(block_size=limits.BLOCK_BYTES),
                pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
            )
        except pa.ArrowInvalid:
            return None
        rows = self.count_lines()
        return (table.columns, range(1, rows + 1)) if len(table) == rows else None

    def _type_of(self, key: str) -> pa.DataType:
        kinds = {type(record.get(key)) for record in self.first.values()}
        if float in kinds:
            return pa.float64()
        return pa.int64() if int in kinds else pa.string()


def _row(line: int, record: dict[str, Any], keys: list[str]) -> Row:
    texts = (cell_text(record.get(key)) for key in keys)
    # JSON may hold half of a surrogate pair, which UTF-8 cannot.
    return Row(line, [text.encode(errors="backslashreplace").decode() for text in texts])

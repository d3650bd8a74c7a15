"""Text files: their encoding, their separator and their fields."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.csv

from blendrec.reading.names import roles_in
from blendrec.reading.options import FileOptions
from blendrec.reading.source import HEAD_ROWS, Cells, Request, Row, Source, gather, shown

# Short files say too little to tell other code pages from these.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "iso8859-1"]
SEPARATORS = ["\t", ";", ",", "|", " "]
SAMPLE_CHARACTERS = 50_000
WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
STAND_IN = "\x1f"  # For a separator of several bytes, which CSV parsers do not take.


class Delimited(Source):
    def __init__(self, name: str, data: bytes, options: FileOptions) -> None:
        super().__init__(name, options)
        self.data = self._as_utf8(data)
        self.separator = WORDS.get(options.separator or "", options.separator) or self._sniff()
        self.how["separator"] = self.delimiter = self.separator
        if len(self.separator.encode()) > 1:
            self.data = self.data.replace(self.separator.encode(), STAND_IN.encode())
            self.delimiter = STAND_IN
        self.quoted = options.quoting != "none" and self.separator != "::"
        self.escape = "\\" if options.quoting == "backslash" else None
        self.head = self.look(self._rows(options.skip_lines or 0, strict=False))

    def _as_utf8(self, data: bytes) -> bytes:
        encoding = self.options.encoding or _detect_encoding(data)
        if encoding is None:
            raise self.error("this is not a table in text. If it is, set the option `encoding`.")
        self.how.update(format="text", encoding=encoding.lower())
        if encoding == "ascii" and data.isascii():
            return data
        try:
            return data.decode(encoding).encode().removeprefix("\ufeff".encode())
        except UnicodeDecodeError as error:
            raise self.error(
                f"the bytes {error.object[error.start : error.end]!r} are not {encoding} text. "
                "Set the option `encoding`.",
                error.object[: error.start].decode(encoding, "replace").count("\n") + 1,
            ) from None

    def _lines(self, after: int) -> Iterator[str]:
        """With their own endings, since a line break inside quotes is part of the field."""
        return islice(io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline=""), after, None)

    def _sniff(self) -> str:
        filled = filter(str.strip, self._lines(self.options.skip_lines or 0))
        lines = [line.strip("\r\n ").replace("\0", "") for line in islice(filled, HEAD_ROWS)]
        longest = max(map(len, lines), default=0)
        return _detect_separator(lines[: max(5, SAMPLE_CHARACTERS // (longest + 1))])

    def _rows(self, after: int, strict: bool) -> Iterator[Row]:
        reader = csv.reader(
            self._lines(after),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=not self.options.keep_spaces,
            strict=strict,
        )
        line = after + 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = after + reader.line_num + 1
        except csv.Error:
            text = next(self._lines(line - 1)).rstrip()
            raise self.error(
                f"a quote in {shown(text)} is not closed where its field ends. Correct it, or set "
                "the option `quoting` to none (quotes are text) or backslash.",
                line,
            ) from None

    def _even_rows(self, request: Request) -> Iterator[Row]:
        width = request.width
        for row in self._rows(request.after, strict=self.quoted):
            line, cells = row
            stray = cells[width:] if width and len(cells) >= width else cells
            if width is None or not stray or not "".join(stray).strip():
                yield row
            else:
                self.refuse(
                    line,
                    f"{shown(self.separator.join(cells))} has {len(cells)} "
                    f"field{'s' * (len(cells) > 1)}, but the table has {width}",
                    f"Correct the line, or set the option `separator` (now {self.separator!r}) "
                    "or `skip_lines`.",
                )

    def read(self, request: Request) -> Cells:
        cells = self._read_regular(request) or gather(self._even_rows(request), request.columns)
        self.data = b""
        return cells

    def _read_regular(self, request: Request) -> Cells | None:
        """Arrow's fast read, if every line is one row and all rows are equally wide."""
        quoted = self.quoted and b'"' in self.data
        if quoted and f'{self.delimiter} "'.encode() in self.data:
            return None
        start = len("".join(islice(self._lines(0), request.after)).encode())
        rows = self.data.count(b"\n", start) + (not self.data.endswith((b"\n", b"\r")))
        if b"\r" in self.data:
            rows += self.data.count(b"\r", start) - self.data.count(b"\r\n", start)
        width = request.width or len(self.head[-1].cells)
        names = [str(at) for at in request.columns]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(self.data)[start:]),
                pyarrow.csv.ReadOptions(
                    column_names=[str(at) for at in range(width)], block_size=1 << 23
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    quote_char='"' if quoted else False,
                    escape_char=self.escape or False,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=names, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except (pa.ArrowInvalid, pa.ArrowKeyError):
            return None
        lines = range(request.after + 1, request.after + 1 + rows)
        return (table.columns, lines) if len(table) == rows else None


def _detect_encoding(data: bytes) -> str | None:
    return chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]


def _detect_separator(lines: list[str]) -> str:
    """The separator that shows a header, or else the one that makes the most regular table."""
    for separator in ["::", *SEPARATORS[:-1]]:
        if any(len(roles_in(line.split(separator))) > 1 for line in lines[:20]):
            return separator
    if 2 * sum("::" in line for line in lines) > len(lines):
        return "::"
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    sample = "\n".join(lines)
    # Text is full of spaces, so they separate only where nothing else but decimal commas could.
    marked = sum(bool(re.search(r"[\t;|]|,(?!\d+(\s|$))", line)) for line in lines)
    marks = SEPARATORS[:-1] if 2 * marked > len(lines) else SEPARATORS
    dialects = [SimpleDialect(mark, '"', "") for mark in marks if mark in sample]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    return max(dialects, key=lambda d: scores[d].Q or 0).delimiter or "," if dialects else ","

"""Text with separators between its fields."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, takewhile

import pyarrow as pa
import pyarrow.csv
lazy from clevercsv.consistency import ConsistencyDetector
lazy from clevercsv.dialect import SimpleDialect

from blendrec.reading import limits
from blendrec.reading.names import roles_in
from blendrec.reading.options import FileOptions
from blendrec.reading.source import HEAD_ROWS, Cells, Request, Row, gather, shown
from blendrec.reading.text import Text

SEPARATORS = ["\t", ";", ",", "|", " "]
SAMPLE_CHARACTERS = 50_000
WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
STAND_IN = "\x1f"  # For a separator of several bytes, which CSV parsers do not take.


class Delimited(Text):
    def __init__(self, name: str, data: bytes, options: FileOptions) -> None:
        super().__init__(name, data, options)
        if options.skip_lines is None:
            self._refuse_other_formats()
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
        self.separator = WORDS.get(options.separator or "", options.separator) or self._sniff()
        self.how["separator"] = self.delimiter = self.separator
        if len(self.separator.encode()) > 1:
            self.data = self.data.replace(self.separator.encode(), STAND_IN.encode())
            self.delimiter = STAND_IN
        self.quoted = options.quoting != "none" and self.separator != "::"
        self.escape = "\\" if options.quoting == "backslash" else None
        self.head = self.look(self._rows(options.skip_lines or 0, strict=False))
        if options.header is not False and self._has_row_names():
            self.head[0].cells.insert(0, "")

    def _refuse_other_formats(self) -> None:
        first = next(self.lines(0), "").strip()
        if first.startswith("%%MatrixMarket"):
            comments = sum(1 for _ in takewhile(lambda line: line.startswith("%"), self.lines(0)))
            raise self.error(
                "this is a Matrix Market file. If it lists each rating as a row, a column and a "
                f"value, set the option `skip_lines` to {comments + 1}."
            )
        if re.fullmatch(r"\d+:", first):
            raise self.error(
                f"{first!r} starts a block of one item's rows, as in Netflix's `item:` blocks, "
                "which are not read. Write the item on each row.",
                line=1,
            )

    def _has_row_names(self) -> bool:
        """Whether each row starts with a name that has no column in the header, as R writes."""
        if len(self.head) < 2:
            return False
        header, *rows = self.head
        names = [row.cells[0] for row in rows]
        longer = all(len(row.cells) == len(header.cells) + 1 for row in rows)
        if not longer or len(set(names)) < len(names) or not any(row.cells[-1] for row in rows):
            return False
        if all(next(self.lines(row.line - 1)).startswith('"') for row in self.head[:2]):
            return True
        # Without quotes only row numbers tell, and with commas the field more may be decimals.
        numbers = [int(name) for name in names if re.fullmatch(r"[0-9]{1,12}", name)]
        rising = len(numbers) == len(names) > 2 and numbers == sorted(numbers)
        return rising and self.separator != "," and bool(roles_in(header.cells))

    def _sniff(self) -> str:
        filled = filter(str.strip, self.lines(self.options.skip_lines or 0))
        starts = (line[:SAMPLE_CHARACTERS] for line in islice(filled, HEAD_ROWS))
        lines = [line.strip("\r\n ").replace("\0", "") for line in starts]
        longest = max(map(len, lines), default=0)
        return _detect_separator(lines[: max(5, SAMPLE_CHARACTERS // (longest + 1))])

    def _rows(self, after: int, strict: bool) -> Iterator[Row]:
        reader = csv.reader(
            self.lines(after),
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
            text = next(self.lines(line - 1)).rstrip()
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
                fix = "Correct the line"
                if len(cells) > width:
                    mark = "comma" if self.separator == "," else "separator"
                    fix = f"If a field has an unquoted {mark}, put it in double quotes"
                self.refuse(
                    line,
                    f"{shown(self.separator.join(cells))} has {len(cells)} "
                    f"field{'s' if len(cells) > 1 else ''}, but the table has {width}",
                    f"{fix}, or set the option `separator` (now {self.separator!r}) "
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
        start = len("".join(islice(self.lines(0), request.after)).encode())
        rows = self.count_lines(start)
        width = request.width or len(self.head[-1].cells)
        names = [str(at) for at in request.columns]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(self.data)[start:]),
                pyarrow.csv.ReadOptions(
                    column_names=[str(at) for at in range(width)], block_size=limits.BLOCK_BYTES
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
        except pa.ArrowInvalid, pa.ArrowKeyError:
            return None
        lines = range(request.after + 1, request.after + 1 + rows)
        return (table.columns, lines) if len(table) == rows else None


def _detect_separator(lines: list[str]) -> str:
    """The separator that shows a header, or else the one that makes the most regular table."""
    for separator in ["::", *SEPARATORS[:-1]]:
        if any(len(roles_in(line.split(separator))) > 1 for line in lines[:20]):
            return separator
    if 2 * sum("::" in line for line in lines) > len(lines):
        return "::"
    sample = "\n".join(lines)
    # Text is full of spaces, so they separate only where nothing else but decimal commas could.
    marked = sum(bool(re.search(r"[\t;|]|,(?!\d+(\s|$))", line)) for line in lines)
    marks = SEPARATORS[:-1] if 2 * marked > len(lines) else SEPARATORS
    dialects = [SimpleDialect(mark, '"', "") for mark in marks if mark in sample]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    return max(dialects, key=lambda d: scores[d].Q or 0).delimiter or "," if dialects else ","

"""Finding where a table starts, and whether its first row is a header."""

import re
from collections import Counter
from dataclasses import dataclass

from blendrec.errors import BlendrecError
from blendrec.reading.conventions import UNKNOWN, Conventions
from blendrec.reading.names import names_a_thing, role_of, roles_in, untyped
from blendrec.reading.options import NO_COLUMN
from blendrec.reading.source import Row, Source, shown

NUMBER = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
JOINED = r"r\d+_c\d+|\d+_\d+"
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "?", "-"}


def is_number(cell: str) -> bool:
    return re.match(NUMBER, cell) is not None


def _has_digit(cell: str) -> bool:
    return re.search(r"\d", cell) is not None


@dataclass
class TableTop:
    """The top of a table: its header, if it has one, and a sample of the rows below."""

    source: Source
    header: Row | None
    rows: list[Row]
    conventions: Conventions

    @property
    def width(self) -> int:
        if self.header:
            return len(self.header.cells)
        return Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]

    @property
    def after(self) -> int:
        """The last line above the data."""
        return self.header.line if self.header else self.rows[0].line - 1

    def name(self, at: int) -> str:
        return self.header.cells[at] if self.header else ""

    def label(self, at: int) -> str:
        return self.name(at) or f"column {at + 1}"

    def sample(self, at: int) -> list[str]:
        return [row.cells[at] if at < len(row.cells) else "" for row in self.rows]

    def position(self, option: str, wanted: str) -> int:
        """The column that an option names or numbers."""
        names = [self.name(at) for at in range(self.width)]
        for spell in (str, str.casefold, untyped):
            found = [at for at, name in enumerate(names) if spell(name) == spell(wanted)]
            if len(found) == 1:
                return found[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        raise self.error(f"the option `{option}` is {wanted!r}, which is no single column.")

    def usable(self) -> list[int]:
        """The columns that the user did not ask to skip."""
        skipped = {self.position("skip_columns", c) for c in self.source.options.skip_columns}
        return [at for at in range(self.width) if at not in skipped]

    def error(self, problem: str, fix: str = "") -> BlendrecError:
        line, cells = self.header or self.rows[0]
        listed = ", ".join(map(shown, cells[:8])) + (", ..." if len(cells) > 8 else "")
        kind = "header" if self.header else "first row"
        return self.source.error(f"{problem} The {kind} is {listed}. {fix}".strip(), line or None)


def find_top(
    source: Source, judged: int | None = None, conventions: Conventions = UNKNOWN
) -> TableTop:
    """Only the first `judged` columns' values decide whether there is a header."""
    rows, options = source.head, source.options
    if not rows:
        raise source.error("the file is empty.")
    if source.typed:
        headed = rows[0].line == 0
    else:
        start = 0 if options.skip_lines is not None else _table_start(rows)
        source.skip("above the table", (options.skip_lines or 0) + start)
        for line, cells in rows[:start]:
            source.notes.append(f"skipped {source.unit} {line}: {shown(' '.join(cells).strip())}")
        rows = rows[start:]
        if options.header is None:
            remembered = {name.casefold() for name in conventions.names.values()}
            named = any(
                cell.casefold() in remembered for cell in rows[0].filled if not is_number(cell)
            )
            headed = named or _is_header(source, rows, judged)
        else:
            headed = options.header
    header, body = (rows[0], rows[1:]) if headed else (None, rows)
    top = TableTop(source, header, body, conventions)
    if not top.rows:
        raise top.error("there are no rows below the header.")
    return top


def _table_start(rows: list[Row]) -> int:
    """The number of title rows."""
    if all(len(row.cells) == 1 for row in rows):
        return 0
    best, most, block = None, 1, 0
    for index, row in enumerate(rows[:20]):
        if index and row.line > rows[index - 1].line + 1:
            block = index
        roles = len(roles_in(row.cells))
        above = [other for other in rows[block:index] if len(other.filled) == len(row.filled)]
        shapes = [list(map(is_number, r.filled)) for r in above + rows[index + 1 : index + 2]]
        data_above = len(above) > 1 or (
            len(shapes) == 2 and any(shapes[0]) and shapes[0] == shapes[1]
        )
        if roles > most and not data_above and not any(map(is_number, row.cells)):
            best, most = index, roles
    if best is not None:
        return best
    for index, row in enumerate(rows[:-1]):
        text, below = row.filled[0], rows[index + 1]
        like_id = _has_digit(text) and " " not in text and any(map(_has_digit, below.cells))
        if len(row.filled) > 1 or like_id:
            return index
        if role_of(text) and re.fullmatch(JOINED, below.filled[0]):
            return index
        adjacent = below.line == row.line + 1 and text != "sep="  # Excel's hint is no data.
        if adjacent and len(row.cells) == len(below.filled) == 2:
            return index  # As likely half a row as a title.
    return 0 if len(rows[-1].filled) == 1 else len(rows) - 1


def _is_header(source: Source, rows: list[Row], judged: int | None) -> bool:
    first, options = rows[0].cells, source.options
    body = [row.cells for row in rows[1:]]
    asked = {options.column(role) or "" for role in ("user", "item", "rating", "title")}
    if any(cell in asked for cell in rows[0].filled if not cell.isdecimal()):
        return True
    roles = roles_in(first)
    if len(roles) > 1 and not any(map(is_number, first)):
        return True
    if judged == 1 and _heads_attributes(first):
        return True
    numbers_below = any(is_number(cell) for cells in body for cell in cells)
    if body and re.fullmatch(JOINED, body[0][0]):
        return not _has_digit(first[0])
    wide = options.layout == "wide"
    if wide and options.user_column == NO_COLUMN:
        return not all(is_number(c) or c.lower() in NO_VALUE or c in options.missing for c in first)
    if judged is None and numbers_below and _heads_matrix(first, body, wide):
        return True
    words = [(at, cell) for at, cell in enumerate(first[:judged]) if cell]
    if any(_has_digit(c) or c.lower() in NO_VALUE or c in options.missing for _, c in words):
        return False
    below = [(cell, [cells[at] for cells in body if at < len(cells)]) for at, cell in words]
    if any(cell in column for cell, column in below):
        return False
    unlike = [2 * sum(map(_has_digit, column)) > len(column) for _, column in below]
    return bool(roles_in(first[:judged])) or (all(unlike) if judged else any(unlike))


def _heads_attributes(first: list[str]) -> bool:
    """Whether a row has no number, and the name of a column of ids."""
    named = roles_in(first) & {"user", "item", "id"} or any(map(names_a_thing, first))
    return bool(named) and not _has_digit(first[0]) and not any(map(is_number, first))


def _heads_matrix(first: list[str], body: list[list[str]], wide: bool) -> bool:
    """Whether a row holds item ids, after a corner that is empty or names the rows."""
    corner, items = first[0], [cell for cell in first[1:] if cell]
    if len(items) < 2 or len(set(items)) < len(items):
        return False
    if not any(map(is_number, items)) and (wide or len(items) > 2):
        return not NO_VALUE & {item.lower() for item in items}
    if all(cells[0] not in ("", corner) for cells in body) and (
        role_of(corner) or (not corner and (wide or len(items) > 2))
    ):
        return len({cells[0] for cells in body}) == len(body)
    whole = [int(cell) for cells in body for cell in cells[1:] if cell.isdecimal()]
    if wide and len(items) == len(first) - 1 and all(item.isdecimal() for item in items):
        return max(map(int, items)) > max(whole, default=10) and not _has_digit(corner)
    return False

"""Matrices with a row per user and a column per item."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from blendrec.arrays import Ints
from blendrec.reading.columns import looks_like_times
from blendrec.reading.entries import Entries
from blendrec.reading.header import TableTop, is_number
from blendrec.reading.names import role_of
from blendrec.reading.numbers import BLANKS, not_a_number, rating_values
from blendrec.reading.options import NO_COLUMN
from blendrec.reading.source import shown
from blendrec.reading.table import Coded, Table, as_text

TOTALS = r"(?i)^(grand total|totals?|sum|average|avg|mean|count)$"


def _columns(top: TableTop) -> list[int]:
    """The usable columns, but for the time at which a form was filled in."""
    return [
        at
        for at in top.usable()
        if role_of(top.name(at)) != "timestamp" or not looks_like_times(top.sample(at))
    ]


def is_wide(top: TableTop) -> bool:
    """Unasked, only a matrix with item names, one row per user and gaps is read as one."""
    options = top.source.options
    if options.layout != "auto":
        return options.layout == "wide"
    columns = _columns(top)
    if not top.header or len(columns) < 3 or options.rating_column:
        return False
    if options.item_column and (options.user_column or _id_column(top, columns) != columns[0]):
        return False
    if any(role_of(top.name(at)) in ("user", "item", "rating") for at in columns[1:]):
        return False
    users = top.sample(columns[0])
    cells = {cell for at in columns[1:] if top.name(at) for cell in top.sample(at)}
    zero = ["0"] if options.zero_is_unrated else []
    gaps = cells & {*BLANKS, *options.missing, *zero}
    numbers = [cell for cell in cells - gaps if is_number(cell)]
    large = [cell for cell in numbers if abs(float(cell.replace(",", "."))) > 100]
    return (
        bool(gaps)
        and len(set(users)) == len(users)
        and len(large) <= min(3, len(numbers) // 3)  # A few may be mistakes; more are ids.
        and 2 * len(numbers) > len(cells - gaps)
    )


def _holds_words(top: TableTop, at: int) -> bool:
    cells = set(top.sample(at)) - {*BLANKS, *top.source.options.missing}
    return bool(cells) and not any(map(is_number, cells))


def _id_column(top: TableTop, columns: list[int]) -> int | None:
    for role in ("user", "item"):
        if (wanted := top.source.options.column(role)) is not None:
            return None if wanted == NO_COLUMN else top.position(f"{role}_column", wanted)
    named = [at for at in columns if role_of(top.name(at)) == "user"]
    if named or not columns:
        return named[0] if named else None
    first = columns[0]
    return first if first == 0 or _holds_words(top, first) else None


def _rows_are_items(top: TableTop, id_at: int | None) -> bool:
    options = top.source.options
    if options.user_column or options.item_column:
        return not options.user_column
    return id_at is not None and role_of(top.name(id_at)) == "item"


def read_wide(top: TableTop) -> Entries:
    usable = _columns(top)
    id_at = _id_column(top, usable)
    columns = [at for at in usable if at != id_at]
    if not columns:
        raise top.error("the matrix has no column of ratings.", "Set the option `separator`.")
    for at in (columns[0], columns[-1]):
        if re.match(TOTALS, top.name(at)):
            raise top.error(
                f"{top.name(at)!r} looks like a column of totals.",
                "Add it to the option `skip_columns`; if it is an item, move it inwards.",
            )
    table = Table(top, columns if id_at is None else [id_at, *columns])
    height = len(table.lines)
    if id_at is None:
        numbers = np.arange(height, dtype=np.int32)
        users = Coded(numbers, as_text(pa.array(numbers + 1)))
    else:
        users = table.ids(id_at, "user")
        table.refuse(
            pd.Series(np.where(table.live, users.codes, -1)).duplicated().to_numpy(),
            lambda row: f"{shown(users.text(row))} has a second row in the matrix",
            "If no column holds ids, set the option `user_column` to none or use `skip_columns`.",
        )
        last = np.arange(height) == height - 1 - table.live[::-1].argmax()
        table.refuse(
            last & users.matching(TOTALS),
            lambda row: f"{shown(users.text(row))} looks like a row of totals",
            "If it is a user, move it up.",
        )
    parts = [*table.columns.pop(at).chunks for at in columns]
    cells = Coded.of(pa.chunked_array([as_text(part) for part in parts], pa.large_string()))
    values, unrated = rating_values(table, cells, BLANKS)
    codes = cells.codes.reshape(len(columns), height).T
    bad = (np.isnan(values) & ~unrated)[codes]

    def problem(row: int) -> str:
        at = int(bad[row].argmax())
        return not_a_number(cells.texts[codes[row, at]].as_py(), top.label(columns[at]))

    fix = "If that means no rating, add it to the option `missing`; or set `skip_columns`."
    if bad.any() and (worded := [top.label(at) for at in columns if _holds_words(top, at)]):
        fix += f" These columns hold no numbers: {', '.join(map(shown, worded[:20]))}."
    table.refuse(np.asarray(bad.any(axis=1)), problem, fix)
    rows, items = np.nonzero(~unrated[codes] & table.live[:, None])
    ratings = values[codes[rows, items]]
    sides = [Coded(users.codes[rows], users.texts), _item_ids(top, columns, items)]
    roles = ["user", "item"]
    if _rows_are_items(top, id_at):
        sides, roles = sides[::-1], roles[::-1]
    top.source.how["rows"] = f"{roles[0]}s"
    names = {
        roles[0]: "row number" if id_at is None else top.label(id_at),
        roles[1]: "header" if top.header else "column number",
        "rating": f"{len(columns):,} columns",
    }
    return Entries(
        users=sides[0],
        items=sides[1],
        values=ratings,
        times=None,
        live=np.ones(len(rows), bool),
        columns=names,
        positions={} if id_at is None or not top.header else {roles[0]: id_at},
        line_of=lambda entry: table.lines[rows[entry]],
    )


def _item_ids(top: TableTop, columns: list[int], items: Ints) -> Coded:
    names = [top.name(at) if top.header else str(n) for n, at in enumerate(columns, 1)]
    counts = Counter(names)
    for index in np.flatnonzero(np.bincount(items)):
        if not names[index] or counts[names[index]] > 1:
            raise top.error(
                f"column {columns[index] + 1} needs an id of its own, not {names[index]!r}.",
                "Correct it, or set the option `skip_columns` or `header`.",
            )
    return Coded(items.astype(np.int32), pa.array(names))

"""Matrices with a row per user and a column per item."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from blendrec.arrays import Floats, Ints
from blendrec.reading.entries import Entries
from blendrec.reading.header import Top, is_number
from blendrec.reading.names import role_of
from blendrec.reading.numbers import BLANKS, not_a_number, rating_values
from blendrec.reading.options import NO_COLUMN
from blendrec.reading.source import shown
from blendrec.reading.table import Coded, Table, as_text

TOTALS = r"(?i)^(grand total|totals?|sum|average|avg|mean|count)$"


def is_wide(top: Top) -> bool:
    """Unasked, only a matrix with item names, one row per user and gaps is read as one."""
    options = top.source.options
    if options.layout != "auto":
        return options.layout == "wide"
    columns = top.usable()
    if not top.header or len(columns) < 3 or options.item_column or options.rating_column:
        return False
    if any(role_of(top.name(at)) in ("user", "item", "rating") for at in columns[1:]):
        return False
    users = top.sample(columns[0])
    cells = {cell for at in columns[1:] if top.name(at) for cell in top.sample(at)}
    zero = ["0"] if options.zero_is_unrated else []
    gaps = cells & {*BLANKS, *options.missing, *zero}
    numbers = [cell for cell in cells - gaps if is_number(cell)]
    small = all(abs(float(cell.replace(",", "."))) <= 100 for cell in numbers)
    return (
        bool(gaps)
        and len(set(users)) == len(users)
        and small
        and 2 * len(numbers) > len(cells - gaps)
    )


def _id_column(top: Top, columns: list[int]) -> int | None:
    wanted = top.source.options.user_column
    if wanted is not None:
        return None if wanted == NO_COLUMN else top.position("user_column", wanted)
    named = [at for at in columns if role_of(top.name(at)) == "user"]
    if named or not columns:
        return named[0] if named else None
    words = not any(is_number(cell) or cell in BLANKS for cell in top.sample(columns[0]))
    return columns[0] if columns[0] == 0 or words else None


def read_wide(top: Top) -> Entries:
    usable = top.usable()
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
    parts = [part for at in columns for part in table.columns.pop(at).chunks]
    cells = Coded.of(pa.chunked_array([as_text(part) for part in parts], pa.large_string()))
    values, unrated = rating_values(table, cells, BLANKS)
    codes = cells.codes.reshape(len(columns), height).T
    bad = (np.isnan(values) & ~unrated)[codes]

    def problem(row: int) -> str:
        at = int(bad[row].argmax())
        return not_a_number(cells.texts[codes[row, at]].as_py(), top.label(columns[at]))

    fix = "If that means no rating, add it to the option `missing`; or set `skip_columns`."
    table.refuse(np.asarray(bad.any(axis=1)), problem, fix)
    rows, items = np.nonzero(~unrated[codes] & table.live[:, None])
    ratings = values[codes[rows, items]]
    if not table.options.missing:
        _refuse_marker(table, ratings, rows)
    sides = [Coded(users.codes[rows], users.texts), _item_ids(top, columns, items)]
    roles = ["user", "item"]
    if id_at is not None and role_of(top.name(id_at)) == "item":
        sides, roles = sides[::-1], roles[::-1]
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


def _item_ids(top: Top, columns: list[int], items: Ints) -> Coded:
    names = [top.name(at) if top.header else str(n) for n, at in enumerate(columns, 1)]
    counts = Counter(names)
    for index in np.flatnonzero(np.bincount(items)):
        if not names[index] or counts[names[index]] > 1:
            raise top.error(
                f"column {columns[index] + 1} needs an id of its own, not {names[index]!r}.",
                "Correct it, or set the option `skip_columns` or `header`.",
            )
    return Coded(items.astype(np.int32), pa.array(names))


def _refuse_marker(table: Table, ratings: Floats, rows: Ints) -> None:
    """Stop at a value far outside the scale of all the others, such as 99."""
    levels = np.unique(ratings)
    if len(levels) < 3:
        return
    for odd, rest in ((levels[-1], levels[:-1]), (levels[0], levels[1:])):
        if np.abs(rest - odd).min() > max(3 * np.ptp(rest), 10):
            raise table.source.error(
                f"the rating {odd:g} is far from all others ({rest[0]:g} to {rest[-1]:g}). Set the "
                f"option `missing` to {odd:g} if it means no rating, and to NA if it is one.",
                table.lines[rows[np.argmax(ratings == odd)]],
            )

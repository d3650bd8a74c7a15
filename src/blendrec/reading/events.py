"""Tables with a row per event: a click, a purchase, a play. Repeats are kept."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from blendrec.arrays import Floats, Mask
from blendrec.reading.columns import (
    fill_columns,
    free_columns,
    joined_column,
    looks_like_times,
    named_columns,
)
from blendrec.reading.header import TableTop, is_number
from blendrec.reading.names import (
    is_placeholder,
    may_name_event_time,
    names_a_thing,
    names_a_weight,
    role_of,
    words_of,
)
from blendrec.reading.numbers import BLANKS, rating_values
from blendrec.reading.source import shown
from blendrec.reading.table import Table
from blendrec.reading.times import times_column

NOBODY = r"^\s*(|NA|N/A|NaN|nan|NULL|null|\\N)\s*$"
SERIAL_DATE = r"[2-5]\d{4}([.,]\d*)?"  # A spreadsheet's days since 1900.
LARGEST_WEIGHT = 1e15
NO_RATINGS = {"price", "cost", "amount", "total", "id", "type", "event", "action", "position"}


@dataclass(frozen=True)
class Events:
    columns: dict[str, Any]  # user, item, and any timestamp (s) and weight.
    positions: dict[str, int]  # Of the columns, by role.


def _only(top: TableTop, role: str, columns: list[int]) -> dict[str, int]:
    if len(columns) > 1:
        names = " and ".join(repr(top.label(at)) for at in columns)
        fix = f"Set the option `{role}_column` to one, or to none."
        raise top.error(f"{names} may each be the {role}.", fix)
    return {role: columns[0]} if columns else {}


def _are_serial_dates(cells: list[str]) -> bool:
    return any(cells) and all(re.fullmatch(SERIAL_DATE, cell) for cell in cells if cell)


def event_columns(top: TableTop, user_needed: bool = True) -> dict[str, int]:
    """A weight goes by its name or an option. A time may go by its looks too."""
    options, joined = top.source.options, joined_column(top)
    ids = ["user", "item"] if user_needed else ["item"]
    if joined is None:
        found = named_columns(top, ["user", "item", "timestamp", "weight"])
    else:
        found, ids = {"id": joined, **named_columns(top, ["timestamp", "weight"])}, []
    free = [at for at in free_columns(top) if at not in found.values()]
    if options.weight_column is None and "weight" not in found:
        found |= _only(top, "weight", [at for at in free if names_a_weight(top.name(at))])
    if options.timestamp_column is None and "timestamp" not in found:
        unnamed = [at for at in free if is_placeholder(top.name(at))][len({*ids} - found.keys()) :]
        timely = [at for at in free if may_name_event_time(top.name(at))]
        likely = [at for at in unnamed + timely if looks_like_times(top.sample(at))]
        likely += [at for at in timely if _are_serial_dates(top.sample(at))]
        found |= _only(top, "timestamp", likely)
    return fill_columns(top, found, ids, spare=True)


def check_no_rating(top: TableTop, found: dict[str, int]) -> None:
    """Stop if the one column that is left may be a rating under a name that we do not know."""
    left = [at for at in free_columns(top) if at not in found.values()]
    if len(left) != 1 or "weight" in found:
        return
    name, cells = top.name(left[0]), [cell for cell in top.sample(left[0]) if cell]
    if role_of(name) or names_a_thing(name) or words_of(name) & NO_RATINGS:
        return
    if not all(map(is_number, cells)):
        return
    values = {float(cell.replace(",", ".")) for cell in cells}
    if len(values) > 1 and all(abs(own) <= 10 for own in values):
        raise top.error(
            f"no column is named as the rating, and {name!r} may hold ratings.",
            "If it does, set the option `rating_column`. If these are events without ratings, set "
            "`data.feedback` (--feedback) to events, and perhaps the option `weight_column`.",
        )


def _leave_out(table: Table, rows: Mask, reason: str) -> None:
    table.source.skip(reason, int((rows & table.live).sum()))
    table.live &= ~rows


def _weights(table: Table, at: int) -> Floats:
    """A row with none counts as the usual one does."""
    cells = table.coded(at)
    values, blank = (own[cells.codes] for own in rating_values(table, cells, BLANKS))
    table.refuse(
        ~(np.abs(values) <= LARGEST_WEIGHT) & ~blank,
        lambda row: (
            f"the weight {shown(cells.text(row))} in {table.top.label(at)!r} is not a number "
            f"up to {LARGEST_WEIGHT:g}"
        ),
        "Correct it, or set the option `weight_column` to another column or to none.",
    )
    _leave_out(table, values < 0, "returns")
    _leave_out(table, values == 0, "with a weight of 0")
    given = values[table.live & ~blank]
    return np.where(blank, np.median(given) if len(given) else 1, values).clip(1 / LARGEST_WEIGHT)


def read_events(top: TableTop, found: dict[str, int]) -> Events:
    """Rows without a user and returns are counted, and left out."""
    if top.source.options.feature_columns:
        raise top.error("`feature_columns` are for ratings, and these are events.")
    table, found = Table(top, list(found.values())), dict(found)
    if "user" in found:
        _leave_out(table, table.peek(found["user"]).matching(NOBODY), "without a user")
    details = {"weight": _weights(table, found["weight"])} if "weight" in found else {}
    users, items = table.pairs(found)
    if "timestamp" in found:
        times = times_column(table, found["timestamp"])
        if np.isnan(times).all():
            del found["timestamp"]
        else:
            details = {"timestamp": times} | details
    if not table.live.any():
        skipped = ", ".join(f"{count:,} {reason}" for reason, count in top.source.skipped.items())
        raise top.source.error(f"no row is an event. Skipped rows: {skipped}.")
    columns = {"user": users.categorical(table.live), "item": items.categorical(table.live)}
    columns |= {name: own[table.live] for name, own in details.items()}
    return Events(columns, found)

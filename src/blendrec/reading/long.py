"""Tables with a row per rating."""

from collections.abc import Sequence

import numpy as np

from blendrec.reading.columns import WIDE_HINT, fill_columns, joined_column, named_columns
from blendrec.reading.entries import Entries
from blendrec.reading.header import Top
from blendrec.reading.numbers import parse_numbers, ratings_column
from blendrec.reading.table import Table
from blendrec.reading.times import times_column


def read_long(top: Top, user_needed: bool = True, blanks: Sequence[str] = ()) -> Entries:
    joined = joined_column(top)
    if joined is None:
        found = named_columns(top, ["user", "item", "rating", "timestamp"])
        roles = ["user", "item", "rating"] if user_needed else ["item", "rating"]
    else:
        found = {"id": joined, **named_columns(top, ["rating", "timestamp"])}
        roles = ["rating"]
    guessed = joined is None and user_needed and not {"item", "rating"} & found.keys()
    found = fill_columns(top, found, roles, spare=False)
    table = Table(top, list(found.values()))
    users, items = table.pairs(found)
    values = ratings_column(table, found["rating"], blanks)
    times = times_column(table, found["timestamp"]) if "timestamp" in found else None
    if times is not None and np.isnan(times).all():
        times = None
        del found["timestamp"]
    columns = {role: top.label(found[role]) for role in sorted(found, key=found.__getitem__)}
    entries = Entries(
        users=users,
        items=items,
        values=values,
        times=times,
        live=table.live,
        columns=columns,
        positions={role: found[role] for role in ("user", "item", "rating") if role in found},
        line_of=table.lines.__getitem__,
    )
    if guessed and top.source.options.layout == "auto" and _may_be_wide(top, entries):
        raise top.error(
            f"{columns['item']!r} may hold items or ratings.",
            f"{WIDE_HINT} For a row per rating, set it to long.",
        )
    return entries


def _may_be_wide(top: Top, entries: Entries) -> bool:
    """Whether the supposed items look like one more column of ratings."""
    rows = int(entries.live.sum())
    users, used = (
        np.bincount(ids.codes[entries.live]) > 0 for ids in (entries.users, entries.items)
    )
    items = parse_numbers(entries.items.texts)[: len(used)][used]
    if entries.times is not None or not rows or np.isnan(items).any():
        return False
    one_each = users.sum() == rows
    if top.header and one_each and rows > 1:
        return True
    on_scale = items.max() <= np.nanmax(entries.values, initial=5)
    return bool(on_scale and rows > 3 and (one_each or 2 * entries.winners().sum() < rows))

"""Tables with a row per rating."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from blendrec.errors import BlendrecError
from blendrec.reading.circumstances import asked_columns, read_columns, remembered_columns
from blendrec.reading.columns import (
    WIDE_HINT,
    fill_columns,
    joined_column,
    lacks_ratings,
    named_columns,
)
from blendrec.reading.entries import Entries
from blendrec.reading.header import TableTop
from blendrec.reading.names import plain, role_of
from blendrec.reading.numbers import parse_numbers, ratings_column
from blendrec.reading.table import Coded, Table
from blendrec.reading.times import times_column
from blendrec.runtime.progress import log


def _named(top: TableTop, user_needed: bool) -> tuple[dict[str, int], list[str]]:
    """The columns that names settle, and the roles of the ids."""
    if (joined := joined_column(top)) is not None:
        return {"id": joined, **named_columns(top, ["rating", "timestamp"])}, []
    found = named_columns(top, ["user", "item", "rating", "timestamp"])
    return found, ["user", "item"] if user_needed else ["item"]


def has_ratings(top: TableTop) -> bool:
    return not lacks_ratings(top, *_named(top, user_needed=True))


def rating_columns(top: TableTop, user_needed: bool = True) -> dict[str, int]:
    found, ids = _named(top, user_needed)
    if lacks_ratings(top, found, ids):
        raise _without_ratings(top, found, ids)
    return fill_columns(top, found, [*ids, "rating"], spare=False)


def read_long(top: TableTop, user_needed: bool = True, blanks: Sequence[str] = ()) -> Entries:
    """`blanks` are the texts that mean no rating without an option."""
    guessed = user_needed and not {"id", "item", "rating"} & _named(top, user_needed)[0].keys()
    found = rating_columns(top, user_needed)
    year = _year_column(top, found)
    further = asked_columns(top, found) | remembered_columns(top)
    year = None if year in further.values() else year
    table = Table(top, [*found.values(), *further.values(), *([] if year is None else [year])])
    users, items = table.pairs(found)
    if year is not None:
        _report_namesakes(table, items, table.coded(year))
    values = ratings_column(table, found["rating"], blanks)
    times = times_column(table, found["timestamp"]) if "timestamp" in found else None
    if times is not None and np.isnan(times).all():
        times = None
        del found["timestamp"]
    columns = {role: top.label(found[role]) for role in sorted(found, key=found.__getitem__)}
    if further:
        columns["features"] = " and ".join(map(top.label, further.values()))
    entries = Entries(
        circumstances=read_columns(table, further),
        users=users,
        items=items,
        values=values,
        times=times,
        live=table.live,
        columns=columns,
        positions={role: at for role, at in found.items() if role != "id"},
        line_of=table.lines.__getitem__,
    )
    if guessed and top.source.options.layout == "auto" and _may_be_wide(top, entries):
        raise top.error(
            f"{columns['item']!r} may hold items or ratings.",
            f"{WIDE_HINT} For a row per rating, set it to long.",
        )
    return entries


def _without_ratings(top: TableTop, found: dict[str, int], ids: list[str]) -> BlendrecError:
    if top.width == 1 and "item" not in found and "id" not in found:
        return top.error("there is one column, and no rating.", "Set the option `separator`.")
    try:
        found = fill_columns(top, found, ids, spare=True)
    except BlendrecError:
        fix = "Set the option `rating_column`, and perhaps `user_column` and `item_column`."
        return top.error("no column is named as the rating.", f"{fix} {WIDE_HINT}")
    events = int(Table(top, list(found.values()), ragged=True).live.sum())
    problem = f"it has {events:,} event{'' if events == 1 else 's'} without ratings."
    fix = "If a column holds ratings after all, set the option `rating_column`."
    return top.error(problem, f"Here ratings are needed. {fix}")


def _year_column(top: TableTop, found: dict[str, int]) -> int | None:
    """The column that tells items apart, where their titles serve as ids."""
    if "item" not in found or role_of(top.name(found["item"])) != "title":
        return None
    others = (at for at in top.usable() if at not in found.values())
    return next((at for at in others if plain(top.name(at)) in ("year", "releaseyear")), None)


def _report_namesakes(table: Table, titles: Coded, years: Coded) -> None:
    dated = table.live & ~years.matching("^$")
    releases = pd.DataFrame({"title": titles.codes, "year": years.codes})[dated].drop_duplicates()
    later = releases.index[releases.duplicated("title")]
    if len(later):
        problem = (
            f"{titles.text(later[0])!r} of {years.text(later[0])} shares its title with an item "
            f"of another year, and they count as one ({len(later):,} such in all). To keep them "
            "apart, put the year in the title, or set the option `item_column` to a column of ids."
        )
        log.warning("%s", table.source.error(problem, table.lines[later[0]]))


def _may_be_wide(top: TableTop, entries: Entries) -> bool:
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

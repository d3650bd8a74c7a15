"""Reading the ratings or events of one new user."""

import numpy as np
import pandas as pd

from blendrec.reading.columns import free_columns, looks_like_times
from blendrec.reading.conventions import UNKNOWN, Conventions
from blendrec.reading.doubts import check_against_scale
from blendrec.reading.events import event_columns, read_events
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import read_long
from blendrec.reading.names import roles_in
from blendrec.reading.numbers import BLANKS
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.reading.wide import read_wide
from blendrec.runtime.progress import log


def _top(source: Input, options: FileOptions, conventions: Conventions) -> tuple[TableTop, bool]:
    """With whether a column must be the user's."""
    opened = open_source(source, conventions.complete(options), "ratings")
    top = find_top(opened, conventions=conventions)
    columns = free_columns(top)
    ends_in_times = len(columns) > 2 and looks_like_times(top.sample(columns[-1]))
    width = len(columns) - 1 if ends_in_times else len(columns)
    names = set(map(top.name, columns))
    return top, width > 2 and not roles_in(names) and not names & {*conventions.names.values()}


def _check_one_user(top: TableTop, users: pd.Index) -> None:
    if len(users) > 1:
        raise top.source.error(
            f"it has ratings by {len(users):,} users, such as {users[0]!r} and {users[1]!r}. Keep "
            "only one user's rows."
        )


def read_event_history(
    source: Input, options: FileOptions, conventions: Conventions
) -> pd.DataFrame:
    """One user's `item`, and any `timestamp` and `weight`."""
    top, user_needed = _top(source, options, conventions)
    if not top.header:
        user_needed = sum(not looks_like_times(top.sample(at)) for at in free_columns(top)) > 1
    table = pd.DataFrame(read_events(top, event_columns(top, user_needed)).columns)
    _check_one_user(top, table["user"].cat.categories)
    return table.drop(columns="user").astype({"item": str})


def read_history(
    source: Input, options: FileOptions = DEFAULTS, conventions: Conventions = UNKNOWN
) -> pd.DataFrame:
    """`item` as text and `rating`, from those two columns or from one user's ratings table.

    An item that is listed without a rating has the rating NaN. If the model has times, so may this.
    """
    top, user_needed = _top(source, options, conventions)
    opened = top.source
    entries = read_wide(top) if options.layout == "wide" else read_long(top, user_needed, BLANKS)
    rows = entries.winners()
    _check_one_user(top, entries.users.categorical(rows).categories)
    if np.isnan(entries.values[rows]).all():
        raise opened.error(f"it has {rows.sum():,} events without ratings: no row has a rating.")
    if len(lost := np.flatnonzero(entries.live & ~rows)):
        problem = (
            f"{entries.items.text(lost[0])!r} is listed more than once, and only its latest "
            f"rating counts. Rows left out: {len(lost):,}."
        )
        log.warning("%s", opened.error(problem, entries.line_of(lost[0])))
    check_against_scale(opened, entries, conventions)
    history = {"item": entries.items.categorical(rows), "rating": entries.values[rows]}
    if conventions.times and entries.times is not None:
        history["timestamp"] = entries.times[rows]
    return pd.DataFrame(history).astype({"item": str})

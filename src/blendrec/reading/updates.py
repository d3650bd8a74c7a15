"""Reading further ratings or events, to add or to score, as the model's own were read."""

from typing import Any

import pandas as pd

from blendrec.reading.conventions import Conventions
from blendrec.reading.doubts import check_against_scale
from blendrec.reading.events import event_columns, read_events
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import has_ratings, read_long
from blendrec.reading.numbers import BLANKS
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import NO_COLUMN, FileOptions
from blendrec.reading.wide import is_wide, read_wide
from blendrec.runtime.progress import log

NO_TRUTH = (
    "a test file holds true ratings, and this has none. If they are pairs to predict, give it as "
    "`data.queries` (--queries). If a column holds ratings, set the option `rating_column`."
)


def _ratings(top: TableTop, with_repeats: bool) -> dict[str, Any]:
    entries = read_wide(top) if is_wide(top) else read_long(top, blanks=BLANKS)
    check_against_scale(top.source, entries, top.conventions)
    rows = entries.live if with_repeats else entries.winners()
    columns: dict[str, Any] = {
        "user": entries.users.categorical(rows),
        "item": entries.items.categorical(rows),
        "rating": entries.values[rows],
    }
    if entries.times is not None:
        columns["timestamp"] = entries.times[rows]
    return columns | {name: own[rows] for name, own in entries.circumstances.items()}


def _top(source: Input, options: FileOptions, conventions: Conventions) -> TableTop:
    options = conventions.complete(options)
    if conventions.times is None:
        options = options.model_copy(update={"timestamp_column": NO_COLUMN})
    return find_top(open_source(source, options, "ratings"), conventions=conventions)


def _columns(top: TableTop, are_events: bool, with_repeats: bool) -> dict[str, Any]:
    if are_events:
        columns = read_events(top, event_columns(top)).columns
    else:
        columns = _ratings(top, with_repeats)
    for reason, count in top.source.skipped.items():
        log.info("%s: skipped rows: %s %s.", top.source.name, f"{count:,}", reason)
    return columns


def read_update(
    source: Input, options: FileOptions, conventions: Conventions, are_events: bool
) -> dict[str, Any]:
    """The columns of `read_ratings`, as arrays. A pair without a rating is there too, with NaN."""
    return _columns(_top(source, options, conventions), are_events, with_repeats=False)


def read_test(
    source: Input, options: FileOptions, conventions: Conventions, are_events: bool
) -> pd.DataFrame:
    """Every row that has a rating, or is an event, even if it repeats a pair."""
    top = _top(source, options, conventions)
    if not (are_events or is_wide(top) or has_ratings(top)):
        raise top.error(NO_TRUTH)
    table = pd.DataFrame(_columns(top, are_events, with_repeats=True))
    table = table if are_events else table.dropna(subset="rating", ignore_index=True)
    if table.empty:
        raise top.error(NO_TRUTH)
    return table

"""Reading ratings or events that arrive after a fit, in the way that the model's own were read."""

from typing import Any

from blendrec.reading.conventions import Conventions
from blendrec.reading.doubts import check_against_scale
from blendrec.reading.events import event_columns, read_events
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import read_long
from blendrec.reading.numbers import BLANKS
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import NO_COLUMN, FileOptions
from blendrec.reading.wide import is_wide, read_wide
from blendrec.runtime.progress import log


def _ratings(top: TableTop) -> dict[str, Any]:
    entries = read_wide(top) if is_wide(top) else read_long(top, blanks=BLANKS)
    check_against_scale(top.source, entries, top.conventions)
    rows = entries.winners()
    columns: dict[str, Any] = {
        "user": entries.users.categorical(rows),
        "item": entries.items.categorical(rows),
        "rating": entries.values[rows],
    }
    if entries.times is not None:
        columns["timestamp"] = entries.times[rows]
    return columns | {name: own[rows] for name, own in entries.circumstances.items()}


def read_update(
    source: Input, options: FileOptions, conventions: Conventions, are_events: bool
) -> dict[str, Any]:
    """The columns of `read_ratings`, as arrays. A pair without a rating is there too, with NaN."""
    options = conventions.complete(options)
    if conventions.times is None:
        options = options.model_copy(update={"timestamp_column": NO_COLUMN})
    top = find_top(open_source(source, options, "ratings"), conventions=conventions)
    columns = read_events(top, event_columns(top)).columns if are_events else _ratings(top)
    for reason, count in top.source.skipped.items():
        log.info("%s: skipped rows: %s %s.", top.source.name, f"{count:,}", reason)
    return columns

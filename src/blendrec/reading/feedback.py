"""Whether a table holds ratings or events, and what kind of times."""

import pyarrow as pa

from blendrec.errors import BlendrecError
from blendrec.reading.columns import WIDE_HINT, UnplacedError, joined_column
from blendrec.reading.events import check_no_rating, event_columns
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import has_ratings, rating_columns
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import Feedback, FileOptions
from blendrec.reading.times import kind_of_times, parse_times
from blendrec.reading.traits import Traits
from blendrec.reading.wide import is_wide


def _holds_ratings(top: TableTop, feedback: Feedback) -> bool:
    if feedback != "auto":
        return feedback == "ratings"
    return (top.width == 1 and joined_column(top) is None) or is_wide(top) or has_ratings(top)


def columns_if_events(top: TableTop, feedback: Feedback) -> dict[str, int] | None:
    """The columns' positions by role, or None for a table of ratings."""
    if _holds_ratings(top, feedback):
        return None
    if top.source.options.layout == "wide":
        raise top.source.error("events need a row each, so the option `layout` cannot be wide.")
    try:
        found = event_columns(top)
    except UnplacedError:
        fix = "Set the options `user_column` and `item_column`, and any `rating_column`."
        raise top.error("no column is named as the rating.", f"{fix} {WIDE_HINT}") from None
    if feedback == "auto":
        check_no_rating(top, found)
    return found


def look_at(source: Input, options: FileOptions, feedback: Feedback) -> Traits:
    """From the first rows alone. A fault is left for `read_ratings` to report."""
    try:
        top = find_top(open_source(source, options, "ratings"))
        of_events = columns_if_events(top, feedback)
        found = of_events or ({} if is_wide(top) else rating_columns(top))
    except BlendrecError:
        return Traits("events" if feedback == "events" else "ratings")
    times = None
    if "timestamp" in found:
        cells = [cell for cell in top.sample(found["timestamp"]) if cell]
        times = kind_of_times(parse_times(pa.array(cells, pa.string()), day_first=False))
    return Traits("events" if of_events else "ratings", times)

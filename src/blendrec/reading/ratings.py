"""Reading a table of ratings, or of events in their place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from blendrec.arrays import Floats
from blendrec.errors import BlendrecError
from blendrec.reading.circumstances import kinds_of
from blendrec.reading.columns import WIDE_HINT, UnplacedError, free_columns, joined_column
from blendrec.reading.conventions import Conventions
from blendrec.reading.doubts import check_values
from blendrec.reading.entries import Entries
from blendrec.reading.events import check_no_rating, event_columns, read_events
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import has_ratings, rating_columns, read_long
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, Feedback, FileOptions
from blendrec.reading.scale import Levels
from blendrec.reading.source import shown
from blendrec.reading.summary import MAX_LEVELS, Summary
from blendrec.reading.times import kind_of_times, parse_times
from blendrec.reading.traits import Traits
from blendrec.reading.wide import is_wide, read_wide


@dataclass(frozen=True)
class RatingsFile:
    """Events have a row each, with no `rating`, and perhaps a `weight`."""

    ratings: pd.DataFrame  # A row per pair: user, item, rating; any timestamp (s) and features.
    unrated: pd.DataFrame  # user, item: pairs that occur, but only without a rating.
    summary: Summary

    @property
    def conventions(self) -> Conventions:
        return self.summary.conventions


def _holds_events(top: TableTop, feedback: Feedback) -> bool:
    if feedback == "events" and top.source.options.layout == "wide":
        raise top.source.error("events need a row each, so the option `layout` cannot be wide.")
    if feedback != "auto":
        return feedback == "events"
    if (top.width == 1 and joined_column(top) is None) or is_wide(top) or has_ratings(top):
        return False
    check_no_rating(top, _event_columns(top))
    return True


def _event_columns(top: TableTop) -> dict[str, int]:
    try:
        return event_columns(top)
    except UnplacedError:
        fix = (
            "Set the options `user_column` and `item_column`, and `rating_column` if there is one."
        )
        raise top.error("no column is named as the rating.", f"{fix} {WIDE_HINT}") from None


def look_at(source: Input, options: FileOptions, feedback: Feedback) -> Traits:
    """From the first rows alone. A fault is left for `read_ratings` to report."""
    try:
        top = find_top(open_source(source, options, "ratings"))
        if is_events := _holds_events(top, feedback):
            found = event_columns(top)
        else:
            found = {} if is_wide(top) else rating_columns(top)
    except BlendrecError:
        return Traits("events" if feedback == "events" else "ratings")
    times = None
    if "timestamp" in found:
        cells = [cell for cell in top.sample(found["timestamp"]) if cell]
        times = kind_of_times(parse_times(pa.array(cells, pa.string()), day_first=False))
    return Traits("events" if is_events else "ratings", times)


def read_ratings(
    source: Input, options: FileOptions = DEFAULTS, feedback: Feedback = "auto"
) -> RatingsFile:
    """The ratings or events in file order, with ids as categoricals of text."""
    top = find_top(open_source(source, options, "ratings"))
    if _holds_events(top, feedback):
        top.source.how["layout"] = "long"
        return _as_events(top)
    wide = is_wide(top)
    if wide and options.feature_columns:
        raise top.error("`feature_columns` needs a row per rating, and this is a matrix.")
    top.source.how["layout"] = "wide" if wide else "long"
    return _resolve(top, read_wide(top) if wide else read_long(top))


def _conventions(
    top: TableTop, positions: dict[str, int], times: Floats | None, **more: Any
) -> Conventions:
    options = top.source.options
    names = {role: top.name(at) for role, at in positions.items() if top.name(at)}
    chosen = options.skip_columns or any(map(options.column, positions))
    order = top.source.how.get("dates")
    return Conventions.of(
        options,
        names=names,
        positions=positions if chosen and not top.header else {},
        times=None if times is None else kind_of_times(times),
        day_first=options.day_first if order is None else order == "day first",
        **more,
    )


def _summary(top: TableTop, table: pd.DataFrame, **more: Any) -> Summary:
    source = top.source
    return Summary(
        file=source.name,
        ratings=len(table),
        users=len(table["user"].cat.categories),
        items=len(table["item"].cat.categories),
        skipped=source.skipped,
        read_as={**source.how, "header": "yes" if top.header else "no"},
        notes=source.notes,
        **more,
    )


def _as_events(top: TableTop) -> RatingsFile:
    events = read_events(top, found := _event_columns(top))
    table, positions = events.table, events.positions
    if unused := [top.label(at) for at in free_columns(top) if at not in found.values()]:
        top.source.notes.append(f"these columns are not used: {', '.join(map(shown, unused[:10]))}")
    times = table["timestamp"].to_numpy() if "timestamp" in table else None
    summary = _summary(
        top,
        table,
        feedback="events",
        columns={
            role: top.label(positions[role])
            for role in sorted(positions, key=positions.__getitem__)
        },
        repeats=int(table.duplicated(["user", "item"]).sum()),
        conventions=_conventions(top, {k: at for k, at in positions.items() if k != "id"}, times),
    )
    return RatingsFile(table, table[["user", "item"]][:0], summary)


def _resolve(top: TableTop, entries: Entries) -> RatingsFile:
    """Keep one row per pair, and set the unrated ones apart."""
    source, winners = top.source, entries.winners()
    rated = winners & ~np.isnan(entries.values)
    if not rated.any():
        raise source.error(
            "no row has a rating. For events, set `data.feedback` (--feedback) to that."
        )
    ratings, unrated = (
        {"user": entries.users.categorical(rows), "item": entries.items.categorical(rows)}
        for rows in (rated, winners & ~rated)
    )
    rows = slice(None) if rated.all() else rated
    ratings["rating"] = values = entries.values[rows]
    if entries.times is not None:
        times = entries.times[rows]
        whole = times.astype(np.int64)
        ratings["timestamp"] = whole if np.array_equal(whole, times) else times
    ratings |= {name: column.array[rows] for name, column in entries.circumstances.items()}
    levels = Levels.of(values)
    check_values(source, entries, levels, by_position="rating" in source.how.get("by position", ""))
    few = len(levels.values) <= MAX_LEVELS
    lowest, highest = float(levels.values[0]), float(levels.values[-1])
    table, features = pd.DataFrame(ratings, copy=False), kinds_of(entries.circumstances)
    summary = _summary(
        top,
        table,
        feedback="ratings",
        min=lowest,
        max=highest,
        mean=float(values.mean()),
        scale={f"{level:.12g}": int(n) for level, n in zip(*levels, strict=True)} if few else None,
        columns=entries.columns,
        duplicates=int(entries.live.sum() - winners.sum()),
        unrated=len(unrated["user"]),
        conventions=_conventions(
            top, entries.positions, entries.times, lowest=lowest, highest=highest, features=features
        ),
    )
    return RatingsFile(table, pd.DataFrame(unrated), summary)

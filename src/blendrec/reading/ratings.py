"""Reading a table of ratings, or of events in their place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.reading.circumstances import kinds_of
from blendrec.reading.columns import free_columns
from blendrec.reading.conventions import Conventions
from blendrec.reading.doubts import check_values
from blendrec.reading.entries import Entries
from blendrec.reading.events import read_events
from blendrec.reading.feedback import columns_if_events
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import read_long
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, Feedback, FileOptions
from blendrec.reading.scale import Levels
from blendrec.reading.source import shown
from blendrec.reading.summary import MAX_LEVELS, Summary
from blendrec.reading.times import kind_of_times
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


def read_ratings(
    source: Input, options: FileOptions = DEFAULTS, feedback: Feedback = "auto"
) -> RatingsFile:
    """The ratings or events in file order, with ids as categoricals of text."""
    top = find_top(open_source(source, options, "ratings"))
    if found := columns_if_events(top, feedback):
        top.source.how["layout"] = "long"
        return _as_events(top, found)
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


def _as_events(top: TableTop, found: dict[str, int]) -> RatingsFile:
    events = read_events(top, found)
    table, positions = pd.DataFrame(events.columns, copy=False), events.positions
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
    ratings |= {name: column[rows] for name, column in entries.circumstances.items()}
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

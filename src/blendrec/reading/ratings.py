"""Reading a table of ratings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from blendrec.reading.circumstances import kinds_of
from blendrec.reading.conventions import Conventions
from blendrec.reading.doubts import check_values
from blendrec.reading.entries import Entries
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.long import read_long
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.reading.scale import Levels
from blendrec.reading.summary import MAX_LEVELS, Summary
from blendrec.reading.times import kind_of_times
from blendrec.reading.wide import is_wide, read_wide


@dataclass(frozen=True)
class RatingsFile:
    ratings: pd.DataFrame  # A row per pair: user, item, rating; any timestamp (s) and features.
    unrated: pd.DataFrame  # user, item: pairs that occur, but only without a rating.
    summary: Summary

    @property
    def conventions(self) -> Conventions:
        return self.summary.conventions


def read_ratings(source: Input, options: FileOptions = DEFAULTS) -> RatingsFile:
    """The ratings in file order, with ids as categoricals of text."""
    top = find_top(open_source(source, options, "ratings"))
    wide = is_wide(top)
    if wide and options.feature_columns:
        raise top.error("`feature_columns` needs a row per rating, and this is a matrix.")
    top.source.how["layout"] = "wide" if wide else "long"
    return _resolve(top, read_wide(top) if wide else read_long(top))


def _conventions(top: TableTop, entries: Entries, scale: tuple[float, float]) -> Conventions:
    options = top.source.options
    names = {role: top.name(at) for role, at in entries.positions.items() if top.name(at)}
    chosen = options.skip_columns or any(map(options.column, entries.positions))
    positions = entries.positions if chosen and not top.header else {}
    order = top.source.how.get("dates")
    return Conventions.of(
        options,
        names=names,
        positions=positions,
        lowest=scale[0],
        highest=scale[1],
        times=None if entries.times is None else kind_of_times(entries.times),
        day_first=options.day_first if order is None else order == "day first",
        features=kinds_of(entries.circumstances),
    )


def _resolve(top: TableTop, entries: Entries) -> RatingsFile:
    """Keep one row per pair, and set the unrated ones apart."""
    source, winners = top.source, entries.winners()
    rated = winners & ~np.isnan(entries.values)
    if not rated.any():
        raise source.error("no row has a rating.")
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
    summary = Summary(
        file=source.name,
        ratings=len(values),
        users=len(ratings["user"].categories),
        items=len(ratings["item"].categories),
        min=lowest,
        max=highest,
        mean=float(values.mean()),
        scale={f"{level:.12g}": int(n) for level, n in zip(*levels, strict=True)} if few else None,
        columns=entries.columns,
        duplicates=int(entries.live.sum() - winners.sum()),
        unrated=len(unrated["user"]),
        skipped=source.skipped,
        read_as={**source.how, "header": "yes" if top.header else "no"},
        notes=source.notes,
        conventions=_conventions(top, entries, (lowest, highest)),
    )
    return RatingsFile(pd.DataFrame(ratings, copy=False), pd.DataFrame(unrated), summary)

"""The one rule for which arriving rows are news, and which earlier rows they replace."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.serving.rows.log import VALUE


class Keyed(NamedTuple):
    pairs: Ints  # Equal for rows of the same user and item.
    values: Floats
    times: Floats  # NaN if there is none.

    @classmethod
    def of(cls, pairs: Ints, columns: Mapping[str, Any]) -> Self:
        times = columns.get("timestamp", np.full(len(pairs), np.nan))
        return cls(pairs, np.asarray(columns[VALUE]), np.asarray(times))

    def take(self, rows: Ints) -> Self:
        return type(self)(*(own[rows] for own in self))


class News(NamedTuple):
    rows: Ints  # Of the arriving ones.
    replaced: Ints  # For each, an earlier row, or -1.


def _run_starts(keys: list[np.ndarray]) -> Ints:
    """For sorted rows, where the run of each one's keys starts."""
    opens = np.ones(len(keys[0]), bool)
    opens[1:] = np.logical_or.reduce([own[1:] != own[:-1] for own in keys])
    return np.maximum.accumulate(np.where(opens, np.arange(len(opens)), 0))


def _event_keys(rows: Keyed, undated: float) -> list[np.ndarray]:
    """An event is known by its pair, its time, and its number among those that share both."""
    times = np.where(np.isnan(rows.times), undated, rows.times)
    order = np.lexsort((rows.values, times, rows.pairs))
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.arange(len(order)) - _run_starts([rows.pairs[order], times[order]])
    return [rows.pairs, times, numbers]


def _twins(old: list[np.ndarray], new: list[np.ndarray]) -> Ints:
    """For each new row, the old one with the same keys, or -1. No two on one side share theirs."""
    keys, count = list(map(np.append, old, new, strict=True)), len(old[0])
    order = np.lexsort(keys[::-1])
    firsts = np.empty(len(order), np.int64)
    firsts[order] = order[_run_starts([own[order] for own in keys])]
    return np.where(firsts[count:] < count, firsts[count:], -1)


def news(old: Keyed, new: Keyed, are_events: bool, now: float | None) -> News:
    """A row replaces its twin if it is later, or has another value and is not earlier.

    A rating's twin is that of the same pair. A new row with no time happened `now`.
    """
    near = np.flatnonzero(np.isin(old.pairs, new.pairs))
    old = old.take(near)
    if are_events:
        no_time = -np.inf
        twins = _twins(_event_keys(old, no_time), _event_keys(new, no_time if now is None else now))
    else:
        twins = _twins([old.pairs], [new.pairs])
    has_twin = np.flatnonzero(twins >= 0)
    was, comes = old.take(twins[has_twin]), new.take(has_twin)
    is_changed = (comes.values != was.values) & ~(comes.times < was.times)
    wins = is_changed | (comes.times > was.times) | np.isnan(was.values)
    is_news = twins < 0
    is_news[has_twin] = wins & ~np.isnan(comes.values)
    return News(np.flatnonzero(is_news), np.append(near, -1)[twins[is_news]])


def time_now(latest: float | None, columns: Mapping[str, Any]) -> float | None:
    """The latest time that has been seen, with these rows'. A model without times has none."""
    if latest is None:
        return None
    return float(np.fmax.reduce(np.asarray(columns["timestamp"]), initial=latest))

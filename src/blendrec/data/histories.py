"""Each user's events, latest first: all that a ranker is fitted on, or asked with."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.data.ids import pair_keys
from blendrec.kernels.sparse import Rows
from blendrec.runtime.cost import Shape

RECENT = 15  # A history that fades ends after this many events.
TICKS = 1025
SMALLEST_DATE = 1e6  # In seconds. Positions and day numbers are far below it.


def is_only_order(users: Ints, times: Floats) -> bool:
    """Whether times count each user's own events, as 1, 2, 3, and so are no shared clock."""
    users, times = users[np.isfinite(times)], times[np.isfinite(times)]
    if not len(times) or np.abs(times).max() >= SMALLEST_DATE:
        return False
    starters = np.unique(users[times == times.min()])
    return 2 * len(starters) > len(np.unique(users))


def clock_of(users: Ints, times: Floats) -> Floats | None:
    """Quantiles of all events' times, from which a few later histories get their ages."""
    return None if is_only_order(users, times) else np.quantile(times, np.linspace(0, 1, TICKS))


def _lags(users: Ints, times: Floats, starts: Ints) -> Ints:
    """For events by user, latest first: how many of the user's come strictly later."""
    opens = np.ones(len(users), bool)
    opens[1:] = (users[1:] != users[:-1]) | (times[1:] != times[:-1])
    first_tied = np.maximum.accumulate(np.where(opens, np.arange(len(users)), 0))
    return (first_tied - starts[users]).astype(np.int32)


def _shares_later(times: Floats) -> Floats:
    _, moments, counts = np.unique(times, return_inverse=True, return_counts=True)
    dated = max(int(np.isfinite(times).sum()), 1)
    return (len(times) - counts.cumsum())[moments] / dated


@dataclass(frozen=True)
class Histories:
    """Events of one moment tie, so that neither the order of rows nor that of ids counts as time.

    An age is the share of all events that came later, from 0 to 1, and so needs no unit. Where
    times are only an order, it is the share of the user's own. An event with no time is the oldest.
    """

    events: Rows  # The values are weights.
    lags: Ints
    ages: Floats
    is_latest: Mask  # Of the events of its pair.
    is_timed: bool

    @classmethod
    def of(
        cls,
        users: Ints,
        items: Ints,
        shape: tuple[int, int],
        times: Floats | None = None,
        weights: Floats | None = None,
        clock: Floats | None = None,
    ) -> Self:
        """`shape` has the numbers of users and of items. A `clock` is for a part of all events."""
        when = np.zeros(len(users)) if times is None else np.where(np.isnan(times), -np.inf, times)
        amounts = np.ones(len(users)) if weights is None else weights
        keys = pair_keys(users, items, shape[1])
        order = np.argsort(keys) if times is None else np.lexsort((items, -when, users))
        users, items, when = users[order], items[order].astype(np.int32), when[order]
        counts = np.bincount(users, minlength=shape[0])
        starts = np.append(0, counts.cumsum())
        lags = _lags(users, when, starts)
        if clock is not None:
            ages = 1 - np.searchsorted(clock, when, side="right") / len(clock)
        else:
            ages = lags / counts[users] if is_only_order(users, when) else _shares_later(when)
        is_latest = np.zeros(len(users), bool)
        is_latest[np.unique(keys[order], return_index=True)[1]] = True
        events = Rows(starts, items, amounts[order].astype(np.float32), shape[1])
        return cls(events, lags, ages.astype(np.float32), is_latest, times is not None)

    def __len__(self) -> int:
        return len(self.events)

    @property
    def n_items(self) -> int:
        return self.events.width

    @property
    def shape(self) -> Shape:
        return Shape(len(self), self.n_items, len(self.lags))

    def take(self, users: Ints) -> Self:
        starts, entries = self.events.entries(users)
        events = Rows(
            starts, self.events.columns[entries], self.events.values[entries], self.n_items
        )
        details = {name: getattr(self, name)[entries] for name in ("lags", "ages", "is_latest")}
        return replace(self, events=events, **details)

    def each_item_alone(self) -> Self:
        """A history for each entry of `pattern`: its latest event, as old as it is here."""
        at = np.flatnonzero(self.is_latest)
        columns, values = self.events.columns[at], self.events.values[at]
        events = Rows(np.arange(len(at) + 1), columns, values, self.n_items)
        return type(self)(events, self.lags[at], self.ages[at], self.is_latest[at], self.is_timed)

    @cached_property
    def pattern(self) -> Rows:
        """Each user's distinct items, with a value of 1."""
        return self.events.with_values(np.ones(len(self.lags))).where(self.is_latest)

    @cached_property
    def item_counts(self) -> Ints:
        """Of distinct users."""
        return np.bincount(self.pattern.columns, minlength=self.n_items)

    @cached_property
    def worked_out(self) -> dict[Any, Any]:
        """What has been derived from these histories, so that it need not be again."""
        return {}

    def faded(self, fade: float) -> Rows:
        """The pattern; or with a `fade`, its recent part, with the values (1 + lag)^−fade."""
        if not (fade and self.is_timed):
            return self.pattern
        if fade not in self.worked_out:
            weighted = self.events.with_values((1.0 + self.lags) ** -fade)
            self.worked_out[fade] = weighted.where(self.is_latest & (self.lags < RECENT))
        return self.worked_out[fade]

    def decayed(self, half_life: float) -> Floats:
        """For each event, a value that halves with each `half_life` of age."""
        return np.exp2(-np.minimum(self.ages / np.float32(half_life), 60))

    def recent_counts(self, half_life: float) -> Floats:
        """Each item's users, who count by how lately they last had it."""
        values = self.decayed(half_life)[self.is_latest]
        return np.bincount(self.pattern.columns, values, self.n_items)

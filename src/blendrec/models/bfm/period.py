"""The time that the training ratings cover, and what a query's time means beside it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from blendrec.arrays import Floats, Mask
from blendrec.ratings import Pairs, Ratings

DAY = 86_400.0
LONGEST_SITTING = DAY / 2


class Moments(NamedTuple):
    """A dated pair is asked among the ratings around it. Any other knows only earlier sittings."""

    times: Floats
    dated: Mask
    horizons: Floats  # The time of the latest rating that a pair may know of.


@dataclass(frozen=True)
class Period:
    end: float
    span: float  # Without the odd rating that is dated far from the others.

    @classmethod
    def of(cls, train: Ratings) -> Self | None:
        if train.times is None or not np.ptp(train.times):
            return None
        span = np.ptp(np.quantile(train.times, [0.01, 0.99])) or np.ptp(train.times)
        return cls(float(train.times.max()), float(span))

    @property
    def gap(self) -> float:
        """Between now and the last rating. Times may also be mere positions, with a short span."""
        return min(LONGEST_SITTING, self.span / 100)

    def moments(self, pairs: Pairs) -> Moments:
        """A pair with no time means now, and so does any after the last training rating."""
        times = np.full(len(pairs), np.nan) if pairs.times is None else pairs.times
        inside = times <= self.end
        horizons = np.where(inside, times - self.gap if pairs.as_now else np.inf, self.end)
        dated = inside & (not pairs.as_now)
        return Moments(np.where(inside, times, self.end + self.gap), dated, horizons)

"""The features of a pair that have a slope per user and per item: x in the model's equation."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.models.bfm.params import BFMParams
from blendrec.models.bfm.period import Period
from blendrec.models.bfm.track import Track
from blendrec.ratings import Pairs, Ratings

MOST_LEVELS = 16  # Of a category. The rarer ones count as one.
QUANTILES = np.linspace(0, 1, 33)
UNIFORM_SPREAD = 3**-0.5  # Of values from -1 to 1.


def _pattern_scores(pairs: Pairs) -> Floats:
    return pairs.stages["pattern"].pair_features(pairs)


def pattern_features(params: BFMParams, pairs: Pairs) -> Floats:
    if not params.pair_features:
        return np.empty((0, len(pairs)), np.float32)
    return pairs.once(_pattern_scores)


def _ages(times: Floats, firsts: Floats, period: Period) -> Floats:
    return np.log1p((times - firsts).clip(0) / period.gap)


@dataclass(frozen=True)
class TimeFeatures:
    """A rating's place among the user's, and the log of the time since the item's first.

    The date itself, and the time since the user's first rating, add little to the hints. They would
    also be extrapolated to now, for users who stopped rating years ago.
    """

    users: Track
    item_firsts: Floats
    age_mean: float
    age_spread: float

    @classmethod
    def of(cls, train: Ratings, period: Period) -> Self:
        assert train.times is not None
        firsts = np.full(train.n_items, np.inf)
        np.minimum.at(firsts, train.items, train.times)
        ages = _ages(train.times, firsts[train.items], period)
        users = Track.of(train.users, train.n_users, train.times)
        return cls(users, firsts, float(ages.mean()), float(ages.std()) or 1.0)

    def table(self, pairs: Pairs, period: Period) -> list[Floats]:
        """Where a sitting is not known, the place is the middle."""
        times, dated, _ = period.moments(pairs)
        places = np.zeros(len(pairs), np.float32)
        places[dated] = self.users.places(pairs.users[dated], times[dated])
        ages = _ages(times, self.item_firsts[pairs.items], period)
        return [places / UNIFORM_SPREAD, (ages - self.age_mean) / self.age_spread]


@dataclass(frozen=True)
class Circumstance:
    """A further column of the ratings: a number's rank, or a flag for each common category."""

    knots: Floats  # A number's quantiles, or each category's share.
    levels: list[str] | None

    @classmethod
    def of(cls, column: Any) -> Self:
        filled = pd.Series(column).dropna()
        if not isinstance(column, pd.Categorical):
            return cls(np.unique(np.quantile(filled, QUANTILES) if len(filled) else 0.0), None)
        shares = filled[filled != ""].astype(str).value_counts(normalize=True).sort_index()
        shares = shares.nlargest(MOST_LEVELS)
        return cls(shares.to_numpy(), shares.index.tolist())

    def table(self, column: Any, count: int) -> Floats:
        """A row per feature, with a mean near 0. An empty cell, or no column, gives 0."""
        if column is None:
            return np.zeros((1 if self.levels is None else len(self.levels), count))
        if self.levels is None:
            ranks = np.linspace(-1, 1, len(self.knots)) / UNIFORM_SPREAD
            return np.nan_to_num(np.interp(np.asarray(column), self.knots, ranks))[None]
        names = column.categories.to_numpy(object)
        flags = np.array(self.levels, object)[:, None] == names
        features = np.where(names == "", 0, flags - self.knots[:, None])
        return (2 * features).astype(np.float32)[:, column.codes]


@dataclass(frozen=True)
class Covariates:
    """Those that come from a rating's own columns. They follow the pattern's."""

    period: Period | None = None
    time: TimeFeatures | None = None
    circumstances: dict[str, Circumstance] = field(default_factory=dict)

    @classmethod
    def of(cls, params: BFMParams, train: Ratings) -> Self:
        period = Period.of(train) if params.time_features or params.neighbours else None
        time = TimeFeatures.of(train, period) if period and params.time_features else None
        columns = train.circumstances if params.features else {}
        return cls(period, time, {name: Circumstance.of(own) for name, own in columns.items()})

    def table(self, params: BFMParams, pairs: Pairs) -> Floats:
        """Features × pairs."""
        parts = [pattern_features(params, pairs)]
        if self.time and self.period:
            parts += self.time.table(pairs, self.period)
        for name, own in self.circumstances.items():
            parts.append(own.table(pairs.circumstances.get(name), len(pairs)))
        return np.vstack(parts, dtype=np.float32) if len(parts) > 1 else parts[0]

    def fold_in(self) -> Self:
        time = replace(self.time, users=self.time.users.emptied()) if self.time else None
        return replace(self, time=time)

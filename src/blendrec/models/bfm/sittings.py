"""Hints from time. People rate in sittings, and the ratings of one sitting resemble each other.

For each time scale, over the user's ratings near the query:

- `hint_mood`: how much higher than expected they were.
- `hint_company`: how much higher they were expected to be than this one.
- `hint_streak`: how much higher they were than this prediction, the more so the more they agree.

`hint_trend` is `hint_mood` over the item's ratings.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats
from blendrec.models.bfm.period import DAY, Period
from blendrec.models.bfm.residuals import Residuals
from blendrec.models.bfm.track import Track
from blendrec.ratings import Pairs

SITTINGS = {"second": 1.0, "minute": 20.0, "hour": 600.0, "day": DAY}
STREAKS = "minute", "hour", "day"
ERAS = {"short": 0.01, "long": 0.1}  # As shares of the span. Users get only the long one.
USER_SHRINKAGE, ITEM_SHRINKAGE = 1.5, 10.0  # In ratings.
LEAST_VARIANCE = 0.2  # Is added to that of a streak.


@dataclass(frozen=True)
class Sittings:
    users: Track  # With the errors, the fitted values, and the squared ratings.
    items: Track  # With the errors.

    @classmethod
    def fit(cls, found: Residuals) -> Self:
        train, squares = found.ratings, np.square(found.fitted + found.errors)
        assert train.times is not None
        return cls(
            Track.of(train.users, train.n_users, train.times, found.errors, found.fitted, squares),
            Track.of(train.items, train.n_items, train.times, found.errors),
        )

    def hints(self, pairs: Pairs, predictions: Floats, period: Period) -> dict[str, Floats]:
        """A pair that means now is in no sitting, so its hints at shorter scales are zero."""
        moments = period.moments(pairs)
        scales = SITTINGS | {"long": ERAS["long"] * period.span}
        shortest = 0 if moments.dated.any() else period.gap
        needed = {name: scale for name, scale in scales.items() if scale > shortest}
        kinds = {"mood": scales, "company": scales, "streak": STREAKS}
        nothing = np.zeros(len(pairs), np.float32)
        hints = {f"hint_{kind}_{name}": nothing for kind, names in kinds.items() for name in names}
        sums = self.users.near_sums(pairs.users, moments, np.array([*needed.values()]))
        for (name, scale), own in zip(needed.items(), sums.swapaxes(0, 1), strict=True):
            weight, error, fitted, squares = own if scale > period.gap else own * moments.dated
            mood = error / (weight + USER_SHRINKAGE)
            company = (fitted - weight * predictions) / (weight + USER_SHRINKAGE)
            hints |= {f"hint_mood_{name}": mood, f"hint_company_{name}": company}
            if name in STREAKS:
                weight = weight + 1e-9
                variance = (squares / weight - np.square((fitted + error) / weight)).clip(0)
                hints[f"hint_streak_{name}"] = (mood + company) / (variance + LEAST_VARIANCE)
        eras = period.span * np.array([*ERAS.values()])
        weights, errors = self.items.near_sums(pairs.items, moments, eras)
        trends = errors / (weights + ITEM_SHRINKAGE)
        return hints | {f"hint_trend_{name}": own for name, own in zip(ERAS, trends, strict=True)}

    def fold_in(self) -> Self:
        return replace(self, users=self.users.emptied())

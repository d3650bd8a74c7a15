"""Hints from a row's own ratings, which are not as normal as the model takes them to be.

- `hint_user`, `hint_item`: the mean residual that the prior's shrinkage left.
- `hint_top`: how much more often than others the user gives the highest rating.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.models.bfm.residuals import Residuals
from blendrec.ratings import Pairs

SHRINKAGE = 3.0  # In ratings.


def _means(rows: Ints, counts: Ints, values: Floats) -> Floats:
    return (np.bincount(rows, values, len(counts)) / (counts + SHRINKAGE)).astype(np.float32)


@dataclass(frozen=True)
class Habits:
    highest: float
    top_share: float
    user_tops: Floats
    user_errors: Floats
    item_errors: Floats

    @classmethod
    def fit(cls, found: Residuals) -> Self:
        train, highest, none = found.ratings, found.ratings.limits[1], np.empty(0, np.float32)
        items = _means(train.items, train.item_counts, found.errors)
        top_share = float(np.mean(train.values >= highest))
        return cls(highest, top_share, none, none, items).of_users(found)

    def of_users(self, found: Residuals) -> Self:
        users, counts = found.ratings.users, found.ratings.user_counts
        tops = _means(users, counts, (found.ratings.values >= self.highest) - self.top_share)
        return replace(self, user_tops=tops, user_errors=_means(users, counts, found.errors))

    def hints(self, pairs: Pairs) -> dict[str, Floats]:
        return {
            "hint_top": self.user_tops[pairs.users],
            "hint_user": self.user_errors[pairs.users],
            "hint_item": self.item_errors[pairs.items],
        }

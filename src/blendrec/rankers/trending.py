"""What many users have picked lately; without times, what the most have picked."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats, Ints
from blendrec.data.histories import Histories
from blendrec.kernels.shortlists import Barred, first_open
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Ranker, RankerParams
from blendrec.rankers.shared.links import power

HINT_SPANS = {"shorter": 1 / 5, "longer": 5.0, "longest": 25.0}  # Multiples of the half-life.
LEAST_SHARE = np.float32(1e-6)


class TrendingParams(RankerParams):
    half_life: float = Field(0.02, gt=0, description="A share of all events, from the latest back.")


def _shares(train: Histories, half_life: float) -> Floats:
    counts = train.recent_counts(half_life)
    return (counts / counts.sum()).astype(np.float32)


@dataclass(frozen=True)
class Trending(Ranker):
    """Each item's share of the recent events, over (the user's number of items)^damping."""

    Params: ClassVar = TrendingParams
    is_personal: ClassVar = False

    shares: Floats
    other_spans: dict[str, Floats]
    damping: float

    @classmethod
    def fit(cls, params: TrendingParams, train: Histories, features: Rows | None) -> Self:
        spans = HINT_SPANS if train.is_timed else {}
        others = {name: _shares(train, own * params.half_life) for name, own in spans.items()}
        return cls(_shares(train, params.half_life), others, damping=0.0)

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self.shares, kind="stable")[: np.count_nonzero(self.shares)]

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        return first_open(self._order, barred, length)

    def score(self, asked: Histories, items: Rows) -> Floats:
        return self.shares[items.columns] * items.spread(power(asked.pattern.counts, -self.damping))

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        found = {name: shares[items.columns] for name, shares in self.other_spans.items()}
        if found:
            found["rising"] = (found["shorter"] + LEAST_SHARE) / (found["longer"] + LEAST_SHARE)
        return found

"""What the user has had before, and how often and how lately."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels.shortlists import Barred, best_first, values_at
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Need, Ranker, RankerParams
from blendrec.rankers.shared.links import freshness

VISIT_DECAY = 0.75  # For a hint that counts back in the user's own visits.


class OwnParams(RankerParams):
    half_life: float = Field(0.5, gt=0, description="A share of all events, from the latest back.")

    def needs(self) -> set[Need]:
        return {"repeats"}


@dataclass(frozen=True)
class OwnPurchases(Ranker):
    """The user's decayed count of events with the item. Heavier events count a little more."""

    Params: ClassVar = OwnParams

    half_life: float
    usual_weight: float
    seasons: Floats  # How much more each item is picked now than usually.
    repeat_rates: Floats  # Each item's events per user.

    @classmethod
    def fit(cls, params: OwnParams, train: Histories, features: Rows | None) -> Self:
        events = np.bincount(train.events.columns, minlength=train.n_items)
        rates = ((events + 2) / (train.item_counts + 2)).astype(np.float32)
        usual_weight = float(np.median(train.events.values))
        return cls(params.half_life, usual_weight, freshness(train, 0.5), rates)

    def _counts(self, asked: Histories, items: Rows, half_life: float) -> Floats:
        heaviness = (asked.events.values / np.float32(self.usual_weight)) ** np.float32(0.1)
        return values_at(asked.events.with_values(asked.decayed(half_life) * heaviness), items)

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        items = barred.removed_from(asked.pattern)
        return best_first(items.with_values(self.score(asked, items)), length)[0]

    def score(self, asked: Histories, items: Rows) -> Floats:
        return self._counts(asked, items, self.half_life)

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        latest = asked.decayed(self.half_life) * asked.is_latest
        events, own = asked.events, self.score(asked, items)
        opens_a_visit = asked.lags == events.ranks()
        visits = events.sums(opens_a_visit * asked.decayed(self.half_life)).astype(np.float32)
        so_far = np.append(0, opens_a_visit.cumsum())
        visits_ago = so_far[1:] - events.spread(so_far[events.starts[:-1]]) - 1
        return {
            "per_visit": own / items.spread(1 + visits),
            "last_visits": values_at(events.with_values(VISIT_DECAY**visits_ago), items),
            "in_season": own * self.seasons[items.columns],
            "repeat_rate": self.repeat_rates[items.columns],
            "shorter": self._counts(asked, items, self.half_life / 5),
            "ever": self._counts(asked, items, np.inf),
            "latest": values_at(asked.events.with_values(latest), items),
            "weight": values_at(asked.events, items) / np.float32(self.usual_weight),
        }

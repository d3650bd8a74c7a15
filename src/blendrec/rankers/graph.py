"""A low-pass filter on the graph of users and items (Shen et al., 2021)."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels.linalg import leading_directions, pair_dots, sparse_product
from blendrec.kernels.shortlists import Barred, best_first
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Ranker, once_per_question
from blendrec.rankers.shared.links import LinkParams, Links, freshness, power, strongest_links
from blendrec.runtime.cost import Cost, Shape

MOST_RANK = 512
MOST_NUMBERS = 1 << 25  # In the table of directions, unless a rank is asked for.
ROWS_PER_DIRECTION = 32
SHORTLIST = 5  # The links find this many times more items than are proposed.


class GraphParams(LinkParams):
    rank: int | None = Field(None, ge=1, description="The number of singular directions.")
    smooth: float = Field(0.3, ge=0, description="Their weight beside the links.")
    item_power: float = Field(0.4, ge=0, le=1, description="How much popularity is put back.")

    def rank_for(self, shape: Shape) -> int:
        sides = shape.users, shape.items
        suited = min(MOST_RANK, min(sides) // ROWS_PER_DIRECTION, MOST_NUMBERS // max(sides))
        return min(self.rank or max(suited // 16 * 16, 16), *sides)

    def cost(self, shape: Shape) -> Cost:
        rank, rows = self.rank_for(shape), shape.users + shape.items
        seconds = 5e-9 * rank * shape.ratings + 1e-9 * rank**2 * rows
        return Cost(20 * rank * rows, seconds).plus(super().cost(shape))


@dataclass(frozen=True)
class GraphFilter(Ranker):
    """x·D^−p (NᵀN + smooth·VVᵀ) D^p, for the history x and the items' counts D.

    N is the pattern over the roots of both sides' counts, and V its leading singular directions.
    """

    Params: ClassVar = GraphParams

    direct: Links
    directions: Floats
    into: Floats  # Each item's scale on the way into the directions,
    out_of: Floats  # and on the way out.

    @classmethod
    def fit(cls, params: GraphParams, train: Histories, features: Rows | None) -> Self:
        pattern, counts = train.pattern, train.item_counts
        normal = pattern.scaled(power(pattern.counts, -0.5), power(counts, -0.5))
        into, back = power(counts, -params.item_power), power(counts, params.item_power)
        ends = normal.scaled(columns=into), normal.scaled(columns=back)
        direct = Links.of(strongest_links(*ends, params.links), params, train)
        directions = leading_directions(normal, params.rank_for(train.shape))
        return cls(direct, directions, into, params.smooth * back * freshness(train, params.fresh))

    @cached_property
    def _leading(self) -> Floats:
        return np.ascontiguousarray(self.directions[:, : 1 + (self.directions.shape[1] - 1) // 4])

    @once_per_question
    def _users(self, asked: Histories) -> Floats:
        history = self.direct.weighted(asked, self.direct.fade).scaled(columns=self.into)
        return sparse_product(history, self.directions)

    def _smooth(self, asked: Histories, items: Rows, directions: Floats) -> Floats:
        users = self._users(asked)[:, : directions.shape[1]]
        dots = pair_dots(users, directions, items.owners(), items.columns)
        return dots * self.out_of[items.columns]

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        """Only linked items are looked at, so that the time does not grow with the catalogue."""
        linked = self.direct.propose(asked, barred, SHORTLIST * length)
        scores = linked.values + self._smooth(asked, linked, self.directions)
        return best_first(linked.with_values(scores), length)[0]

    def score(self, asked: Histories, items: Rows) -> Floats:
        return self.direct.score(asked, items) + self._smooth(asked, items, self.directions)

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        return {
            "direct": self.direct.score(asked, items),
            "smooth": self._smooth(asked, items, self.directions),
            "coarse": self._smooth(asked, items, self._leading),
        }

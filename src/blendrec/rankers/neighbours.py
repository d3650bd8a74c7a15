"""What the users with the most similar histories have had."""

from dataclasses import dataclass
from typing import ClassVar, Self

from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels.products import best_of_product, product_at
from blendrec.kernels.shortlists import Barred, best_first
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Ranker, RankerParams, once_per_question
from blendrec.rankers.shared.links import power

RARITY = 0.5  # A shared item counts its number of users to minus this power.
BUSYNESS = 0.25  # A neighbour's vote is divided by this power of their number of items.


class NeighboursParams(RankerParams):
    neighbours: int = Field(200, ge=1, description="The number of users who vote.")
    fans: int = Field(500, ge=1, description="The most users that are found through one item.")


@dataclass(frozen=True)
class UserNeighbours(Ranker):
    """Users are found through each item's least busy fans, so a list's time has a bound."""

    Params: ClassVar = NeighboursParams

    fans: Rows  # A row per item.
    votes: Rows  # A row per user.
    neighbours: int

    @classmethod
    def fit(cls, params: NeighboursParams, train: Histories, features: Rows | None) -> Self:
        pattern = train.pattern
        shared = pattern.scaled(power(pattern.counts, -0.5), power(train.item_counts, -RARITY))
        fans, _ = best_first(shared.transposed(), params.fans)
        votes = pattern.scaled(rows=power(pattern.counts, -BUSYNESS))
        return cls(fans, votes, params.neighbours)

    @once_per_question
    def _nearest(self, asked: Histories) -> Rows:
        history = asked.pattern.scaled(rows=power(asked.pattern.counts, -0.5))
        return best_of_product(history, self.fans, self.neighbours)

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        return best_of_product(self._nearest(asked), self.votes, length, barred)

    def score(self, asked: Histories, items: Rows) -> Floats:
        return product_at(self._nearest(asked), self.votes, items)

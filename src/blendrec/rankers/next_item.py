"""A ridge regression of each event on the user's events before it."""

from dataclasses import dataclass
from typing import ClassVar, Self

from pydantic import Field

from blendrec.data.histories import Histories
from blendrec.kernels.sparse import Rows
from blendrec.rankers.shared.links import Linked
from blendrec.rankers.shared.ridge import RidgeParams, ridge_links
from blendrec.rankers.shared.sequences import SequenceParams, both_ways, steps


class NextItemParams(SequenceParams, RidgeParams):
    ridge: float = Field(50.0, gt=0, description="Every item's penalty.")
    ridge_per_user: float = Field(0.3, ge=0, description="What each of its users adds to that.")


@dataclass(frozen=True)
class NextItem(Linked):
    Params: ClassVar = NextItemParams

    @classmethod
    def fit(cls, params: NextItemParams, train: Histories, features: Rows | None) -> Self:
        penalties = params.ridge + params.ridge_per_user * train.item_counts
        sources, targets = both_ways(*steps(train, params.fade), params.backward)
        return cls.of(ridge_links(sources, targets, penalties, params), params, train)

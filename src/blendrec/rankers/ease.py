"""EASE (Steck, 2019), with busy users and popular items scaled down."""

from dataclasses import dataclass
from typing import ClassVar, Self

from pydantic import Field

from blendrec.data.histories import Histories
from blendrec.kernels.sparse import Rows
from blendrec.rankers.shared.links import Linked, power
from blendrec.rankers.shared.ridge import RidgeParams, ridge_links

RIDGE = 20.0  # Unless one is set: times the root of the count of an average event's item.


class EaseParams(RidgeParams):
    links: int = Field(400, ge=1, description="The most links that an item keeps.")
    ridge: float | None = Field(None, gt=0, description="The penalty of an average item.")
    user_power: float = Field(0.25, ge=0, le=1, description="A row is scaled by count^−this.")
    item_power: float = Field(0.4, ge=0, le=1, description="A penalty grows as count^this.")


@dataclass(frozen=True)
class NormalisedEase(Linked):
    """A ridge regression of each item's column of the pattern on all the other columns."""

    Params: ClassVar = EaseParams

    @classmethod
    def fit(cls, params: EaseParams, train: Histories, features: Rows | None) -> Self:
        pattern = train.pattern
        scales = power(pattern.counts, -params.user_power)
        rows = pattern.scaled(rows=scales / (pattern.spread(scales) ** 2).mean() ** 0.5)
        growth = power(train.item_counts, params.item_power)
        ridge = params.ridge or RIDGE * train.item_counts[pattern.columns].mean() ** 0.5
        penalties = ridge * growth / growth[pattern.columns].mean()
        return cls.of(ridge_links(rows, rows, penalties, params, without_self=True), params, train)

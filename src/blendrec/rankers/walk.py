"""A random walk from a user's items, through their other users, to further items (RP3β)."""

from dataclasses import dataclass
from typing import ClassVar, Self

from pydantic import Field

from blendrec.data.histories import Histories
from blendrec.kernels.sparse import Rows
from blendrec.rankers.shared.links import Linked, LinkParams, power, strongest_links


class WalkParams(LinkParams):
    alpha: float = Field(0.6, ge=0, le=2, description="The power of each step's chance.")
    beta: float = Field(0.25, ge=0, le=2, description="An item's score is divided by count^beta.")


@dataclass(frozen=True)
class Walk(Linked):
    """links[j, i] = Σ_u (d_j·d_u)^−alpha · d_i^−beta, over the users u of both, with counts d."""

    Params: ClassVar = WalkParams

    @classmethod
    def fit(cls, params: WalkParams, train: Histories, features: Rows | None) -> Self:
        pattern, counts = train.pattern, train.item_counts
        to_users = pattern.scaled(columns=power(counts, -params.alpha))
        to_items = pattern.scaled(power(pattern.counts, -params.alpha), power(counts, -params.beta))
        return cls.of(strongest_links(to_users, to_items, params.links), params, train)

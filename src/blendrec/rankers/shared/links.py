"""Rankers that add up links from the items of a history to others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats, Ints
from blendrec.data.histories import Histories
from blendrec.kernels.products import best_of_product, product_at
from blendrec.kernels.shortlists import Barred
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Need, Ranker, RankerParams
from blendrec.runtime.cost import Cost, Shape

HINT_FADES = {"whole": 0.0, "recent": 0.9, "last": 4.0}
FRESH_HALF_LIFE = 0.03


class LinkParams(RankerParams):
    links: int = Field(200, ge=1, description="The most links that an item keeps.")
    fade: float = Field(0.0, ge=0, description="An event counts (1 + later events)^−fade.")
    fresh: float = Field(0.0, ge=0, description="The power of an item's recent share of its users.")

    def needs(self) -> set[Need]:
        return {"times"} if self.fade or self.fresh else set()

    def cost(self, shape: Shape) -> Cost:
        """Two steps from each event, through a user who is busier than most."""
        steps = 4 * shape.ratings * min(shape.ratings / shape.users, shape.items)
        links = min(steps, shape.items * min(self.links, shape.items))
        return Cost(bytes=32 * links, seconds=5e-9 * steps).plus(Cost.linear(shape))


def power(counts: Ints | Floats, exponent: float) -> Floats:
    """Of counts, of which 0 is taken as 1."""
    return np.maximum(counts, 1).astype(np.float32) ** np.float32(exponent)


def freshness(train: Histories, exponent: float) -> Floats:
    """For each item, about 1 if it is picked now as often as it always was."""
    recent, counts = train.recent_counts(FRESH_HALF_LIFE), train.item_counts
    usual = recent.sum() / counts.sum()
    return (((recent / usual + 1) / (counts + 1)) ** exponent).astype(np.float32)


def strongest_links(sources: Rows, targets: Rows, keep: int) -> Rows:
    """The largest entries in each row of `sources.T @ targets`, off the diagonal."""
    diagonal = Barred(Rows.identity(sources.width))
    return best_of_product(sources.transposed(), targets, keep, diagonal)


@dataclass(frozen=True)
class Links:
    """The score of i is Σ_j h_j·links[j, i] / (Σ_j h_j)^damping, for the faded history h."""

    links: Rows
    fade: float
    damping: float

    @classmethod
    def of(cls, links: Rows, params: LinkParams, train: Histories) -> Self:
        if params.fresh:
            links = links.scaled(columns=freshness(train, params.fresh))
        return cls(links, params.fade, damping=0.5)

    def weighted(self, asked: Histories, fade: float) -> Rows:
        history = asked.faded(fade)
        return history.scaled(rows=power(history.sums(history.values), -self.damping))

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        return best_of_product(self.weighted(asked, self.fade), self.links, length, barred)

    def score(self, asked: Histories, items: Rows) -> Floats:
        return product_at(self.weighted(asked, self.fade), self.links, items)

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        fades = HINT_FADES if asked.is_timed else {}
        return {
            name: product_at(self.weighted(asked, fade), self.links, items)
            for name, fade in fades.items()
            if fade != self.fade
        }


@dataclass(frozen=True)
class Linked(Links, Ranker):
    """A ranker that is nothing but its links."""

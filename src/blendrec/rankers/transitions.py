"""How often one item follows another, against how common both are."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels.products import best_of_product
from blendrec.kernels.shortlists import Barred
from blendrec.kernels.sparse import Rows
from blendrec.rankers.shared.links import HINT_FADES, Linked, Links, power, strongest_links
from blendrec.rankers.shared.sequences import SequenceParams, both_ways, steps

VIEW_LINKS = 100
TRUST = 0.3  # An item's links are scaled by this power of its number of steps.


class TransitionsParams(SequenceParams):
    links: int = Field(300, ge=1, description="The most links that an item keeps.")
    beta: float = Field(0.15, ge=0, le=2, description="An item's score is divided by count^beta.")
    onward: float = Field(2.0, ge=0, description="The weight of going two links instead of one.")


def _stay_or_go(once: Rows, onward: float) -> Rows:
    """I + onward·once."""
    stay, firsts = Rows.identity(len(once)), once.starts[:-1]
    columns = np.insert(once.columns, firsts, stay.columns)
    values = np.insert(np.float32(onward) * once.values, firsts, stay.values)
    return Rows(once.starts + stay.starts, columns, values, once.width)


def _views(train: Histories, fade: float) -> dict[str, Links]:
    """What the sum mixes up: what comes before the history, right after it, and after that."""

    def links(sources: Rows, targets: Rows) -> Rows:
        sources = sources.scaled(columns=power(train.item_counts, -0.5))
        targets = targets.scaled(columns=power(train.item_counts, -0.3))
        return strongest_links(sources, targets, VIEW_LINKS)

    (before, at), steep = steps(train, fade), HINT_FADES["last"]
    adjacent = links(*steps(train, steep))
    return {
        "before": Links(links(at, before), fade, damping=0.0),
        "next": Links(adjacent, steep, damping=0.0),
        "after_next": Links(best_of_product(adjacent, adjacent, VIEW_LINKS), steep, damping=0.0),
    }


@dataclass(frozen=True)
class Transitions(Linked):
    """T + onward·T², where T has the faded counts of steps, as shares of their source's."""

    Params: ClassVar = TransitionsParams

    views: dict[str, Links] = field(default_factory=dict)

    @classmethod
    def fit(cls, params: TransitionsParams, train: Histories, features: Rows | None) -> Self:
        sources, targets = both_ways(*steps(train, params.fade), params.backward)
        targets = targets.scaled(columns=power(train.item_counts, -params.beta))
        counts = strongest_links(sources, targets, params.links // 3 + 1)
        totals = 1 + counts.sums(counts.values)
        once = counts.scaled(rows=1 / totals)
        diagonal = Barred(Rows.identity(len(once)))
        links = best_of_product(once, _stay_or_go(once, params.onward), params.links, diagonal)
        fitted = cls.of(links.scaled(rows=totals**TRUST), params, train)
        return replace(fitted, views=_views(train, params.fade))

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        views = {name: own.score(asked, items) for name, own in self.views.items()}
        return super().hints(asked, items) | views

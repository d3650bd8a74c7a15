"""Items whose features are like those of the user's. It alone reaches items with no event."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels import kernel
from blendrec.kernels.products import best_of_product
from blendrec.kernels.shortlists import Barred, best_first
from blendrec.kernels.sparse import Rows, unit_rows
from blendrec.rankers.base import Need, Ranker, RankerParams
from blendrec.rankers.shared.links import HINT_FADES, power

PROFILE = 32  # A user's strongest features, which alone are looked up.
POSTINGS = 500  # A feature's strongest items, which alone are found by it.
SHORTLIST = 4  # They find this many times more items than are proposed.


class ContentParams(RankerParams):
    fade: float = Field(0.9, ge=0, description="An event counts (1 + later events)^−fade.")
    popularity: float = Field(0.1, ge=0, le=1, description="A score is times (1 + count)^this.")

    def needs(self) -> set[Need]:
        return {"features"}


@kernel
def _cosines(history: tuple, features: tuple, items: tuple, width: int, out: Floats) -> None:
    """The weighted mean of each item's cosines with those of the history."""
    (starts, seen, weights), (feature_starts, columns, values) = history, features
    item_starts, wanted, _ = items
    profile = np.zeros(width, np.float32)
    for row in range(len(starts) - 1):
        own = slice(starts[row], starts[row + 1])
        total = weights[own].sum()
        for item, weight in zip(seen[own], weights[own]):  # noqa: B905
            for at in range(feature_starts[item], feature_starts[item + 1]):
                profile[columns[at]] += weight / total * values[at]
        for entry in range(item_starts[row], item_starts[row + 1]):
            item, cosine = wanted[entry], np.float32(0)
            for at in range(feature_starts[item], feature_starts[item + 1]):
                cosine += profile[np.uint32(columns[at])] * values[at]
            out[entry] = cosine
        for item in seen[own]:
            for at in range(feature_starts[item], feature_starts[item + 1]):
                profile[columns[at]] = 0


@dataclass(frozen=True)
class Content(Ranker):
    Params: ClassVar = ContentParams

    features: Rows  # Of length 1.
    postings: Rows
    boosts: Floats
    fade: float

    @classmethod
    def fit(cls, params: ContentParams, train: Histories, features: Rows | None) -> Self:
        features = Rows.empty(train.n_items, 0) if features is None else unit_rows(features)
        boosts = power(1 + train.item_counts, params.popularity)
        postings, _ = best_first(features.scaled(rows=boosts).transposed(), POSTINGS)
        return cls(features, postings, boosts, params.fade)

    def _cosines(self, history: Rows, items: Rows) -> Floats:
        out = np.empty(len(items.columns), np.float32)
        _cosines(history.arrays, self.features.arrays, items.arrays, self.features.width, out)
        return out

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        profiles = best_of_product(asked.faded(self.fade), self.features, PROFILE)
        found = best_of_product(profiles, self.postings, SHORTLIST * length, barred)
        return best_first(found.with_values(self.score(asked, found)), length)[0]

    def score(self, asked: Histories, items: Rows) -> Floats:
        return self._cosines(asked.faded(self.fade), items) * self.boosts[items.columns]

    def hints(self, asked: Histories, items: Rows) -> dict[str, Floats]:
        fades = HINT_FADES if asked.is_timed else {"whole": 0.0}
        return {name: self._cosines(asked.faded(fade), items) for name, fade in fades.items()}

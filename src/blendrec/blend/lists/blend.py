"""A fitted blend of rankers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec.arrays import Floats
from blendrec.blend.lists.candidates import HINT, Candidates, Weights
from blendrec.blend.lists.reranker import RERANKED, Reranker
from blendrec.kernels.sparse import Rows


@dataclass(frozen=True)
class ListBlend:
    weights: Weights
    new_weights: Weights  # For users with no history, whom no tree reorders.
    reranker: Reranker | None = None

    @classmethod
    def of_one(cls, *ranker: str) -> Self:
        """One ranker's own order, or with none, that of popularity."""
        return cls(dict.fromkeys(ranker, 1.0), dict.fromkeys(ranker, 1.0))

    @property
    def reads_hints(self) -> bool:
        return bool(self.reranker) or any(HINT in x for x in self.weights | self.new_weights)

    def mixed(self, found: Candidates) -> Floats:
        values = found.mixed(self.weights)
        if not found.is_new.any():
            return values
        return np.where(found.items.spread(found.is_new), found.mixed(self.new_weights), values)

    def shortlists(self, found: Candidates) -> Rows:
        """Each user's best candidates, with values that are in proportion to their chances."""
        shortlist, _ = found.best(self.mixed(found), RERANKED)
        items = shortlist.items
        if self.reranker is None:
            return items
        chances = self.reranker.chances(shortlist)
        return items.with_values(np.where(items.spread(found.is_new), items.values, chances))

    def describe(self) -> str:
        trees = f", and {len(self.reranker.roots)} trees" if self.reranker else ""
        return f"{' + '.join(sorted(self.weights)) or 'popularity'}{trees}"

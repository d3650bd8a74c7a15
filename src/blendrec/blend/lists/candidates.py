"""Some users' candidates with all that is known of them, and weighted sums of their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels.shortlists import best_first
from blendrec.kernels.sparse import Rows

PROPOSED = 40  # By each ranker, for the start of a list.
HINT = ":"  # Between a ranker's name and that of its hint. No ranker's name has one.
POPULARITY = "item popularity"  # A logarithm.
TIE_BREAK = np.float32(1e-15)  # Times its count, for an item that no ranker has evidence for.

Columns = dict[str, Floats]
"""By name, a value for each candidate."""

Weights = dict[str, float]
"""By the name of a score. They are above 0."""


def add_weighted(total: Floats, scores: Columns, weights: Mapping[str, float]) -> Floats:
    """Only scores above 0 count."""
    for name in sorted(weights):
        total += np.float32(weights[name]) * np.maximum(scores[name], 0)
    return total


def _stacked(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([own[name] for own in parts]) for name in parts[0]}


@dataclass(frozen=True)
class Candidates:
    items: Rows  # A row per user.
    scores: Columns  # Of the rankers, with their hints.
    facts: Columns  # Of the user and the item.
    is_new: Mask  # For each user: whether they have no history.

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(
            items=Rows.stacked([own.items for own in parts]),
            scores=_stacked([own.scores for own in parts]),
            facts=_stacked([own.facts for own in parts]),
            is_new=np.concatenate([own.is_new for own in parts]),
        )

    def _at(self, items: Rows, entries: Ints) -> Self:
        scores = {name: own[entries] for name, own in self.scores.items()}
        facts = {name: own[entries] for name, own in self.facts.items()}
        return replace(self, items=items, scores=scores, facts=facts)

    def take(self, users: Ints) -> Self:
        taken = self._at(self.items.take(users), self.items.entries(users)[1])
        return replace(taken, is_new=self.is_new[users])

    def mixed(self, weights: Mapping[str, float]) -> Floats:
        """The weighted sum of the scores that are above 0. It is above 0 itself."""
        return add_weighted(TIE_BREAK * np.exp(self.facts[POPULARITY]), self.scores, weights)

    def best(self, values: Floats, n: int) -> tuple[Self, Ints]:
        """Each user's `n` best, in order and with these values; and their positions here."""
        items, entries = best_first(self.items.with_values(values), n)
        return self._at(items, entries), entries

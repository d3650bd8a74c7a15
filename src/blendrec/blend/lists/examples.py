"""What a blend learns from: candidates for held-out users, and which of them were picked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.blend.lists.candidates import PROPOSED, Candidates
from blendrec.blend.lists.panel import Panel
from blendrec.data.histories import Histories
from blendrec.evaluation.lists import ndcgs
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.shortlists import ranks_of, values_at

MOST_ASKED = 30_000
ENOUGH = 8_000  # Users whose candidates hold a pick.
USERS_AT_ONCE, BLOCKS_AT_ONCE = 1_000, 4
JUDGED_LENGTH = 10


@dataclass(frozen=True)
class Examples:
    """A user with no pick among their candidates scores 0 in any order, and is left out."""

    candidates: Candidates
    picked: Floats  # 1 or 0, for each candidate.
    relevant: Ints  # Each user's number of held-out items.

    @classmethod
    def gather(cls, panel: Panel, train: Histories, held_out: Relevant) -> Self:
        asked = held_out.where(held_out.open_to_lists(train, panel.repeats)).sampled(MOST_ASKED)

        def block(a: int, b: int) -> Any:
            own = asked.take(np.arange(a, b))
            found = panel.candidates(train.take(own.users), PROPOSED)
            return cls(found, values_at(own.items, found.items), own.items.counts).with_picks()

        parts, bounds = [block(0, 0)], parallel.blocks(len(asked), USERS_AT_ONCE)
        for at in range(0, len(bounds) - 1, BLOCKS_AT_ONCE):
            if sum(map(len, parts)) < ENOUGH:
                parts += parallel.run(block, bounds[at : at + BLOCKS_AT_ONCE + 1])
        return cls.stacked(parts)

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(
            candidates=Candidates.stacked([own.candidates for own in parts]),
            picked=np.concatenate([own.picked for own in parts]),
            relevant=np.concatenate([own.relevant for own in parts]),
        )

    def __len__(self) -> int:
        return len(self.relevant)

    def take(self, users: Ints) -> Self:
        _, entries = self.candidates.items.entries(users)
        return type(self)(self.candidates.take(users), self.picked[entries], self.relevant[users])

    def with_picks(self) -> Self:
        return self.take(np.flatnonzero(self.candidates.items.sums(self.picked)))

    def of_users(self, new: bool, most: int | None = None) -> Self:
        return self.take(np.flatnonzero(self.candidates.is_new == new)[:most])

    def best(self, values: Floats, n: int) -> Self:
        candidates, entries = self.candidates.best(values, n)
        return replace(self, candidates=candidates, picked=self.picked[entries])

    @cached_property
    def _picks(self) -> Ints:
        return np.flatnonzero(self.picked)

    def quality(self, values: Floats) -> float:
        """The sum of the users' nDCG, with their candidates in the order of `values`."""
        places = ranks_of(self.candidates.items.with_values(values), self._picks)
        return float(ndcgs(places, self.relevant, JUDGED_LENGTH).sum())

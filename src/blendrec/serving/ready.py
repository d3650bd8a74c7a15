"""Every user's first items, worked out beforehand, so that the usual request is a look-up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Ints
from blendrec.blend.lists.top import Block, Lister, Predict, top_lists

LENGTH = 10
USERS_AT_ONCE = 50_000


@dataclass(frozen=True)
class ReadyLists:
    """In the order by chance, with no filter."""

    lengths: Ints  # Of each user's list.
    columns: dict[str, np.ndarray]  # A line of `LENGTH` for each user.

    @classmethod
    def of(cls, lister: Lister, predict: Predict | None) -> Self:
        count = len(lister.histories)
        lengths, columns = np.zeros(count, np.int32), {}
        for block in top_lists(lister, predict, np.arange(count), LENGTH):
            rows, ranks = block.pop("row"), block.pop("rank")
            np.add.at(lengths, rows, 1)
            for name, own in block.items():
                if name not in columns:
                    columns[name] = np.zeros((count, LENGTH), own.dtype)
                columns[name][rows, ranks - 1] = own
        return cls(lengths, columns)

    def has(self, n: int) -> bool:
        return n <= self.columns["item"].shape[1]

    def lists(self, users: Ints, n: int) -> Iterator[Block]:
        """As `top_lists` gives them."""
        for first in parallel.blocks(len(users), USERS_AT_ONCE)[:-1] or [0]:
            own = users[first : first + USERS_AT_ONCE]
            rows, slots = np.nonzero(np.arange(n) < self.lengths[own, None])
            at = own[rows], slots
            columns = {name: column[at] for name, column in self.columns.items()}
            yield {"row": first + rows, "rank": slots + 1} | columns

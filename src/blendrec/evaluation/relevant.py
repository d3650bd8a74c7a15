"""The held-out items that each user's list should find."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from blendrec.arrays import Ints, Mask
from blendrec.data.dataset import index_pairs
from blendrec.data.histories import Histories
from blendrec.data.ids import Ids, numbered, pair_keys
from blendrec.kernels.shortlists import values_at
from blendrec.kernels.sparse import Rows


@dataclass(frozen=True)
class Relevant:
    """A row per held-out user. Unknown users have a row each, and unknown items an entry each."""

    users: Ints  # Their indices in the training histories.
    items: Rows  # Distinct. The values are ratings, or 1.

    @classmethod
    def of(cls, truth: pd.DataFrame, users: Ids, items: Ids) -> Self:
        if truth.empty:
            return cls(np.empty(0, np.int32), Rows.empty(0, items.slots))
        owners, others = numbered(truth["user"]), numbered(truth["item"])
        _, rows = np.unique(pair_keys(owners, others, others.max() + 1), return_index=True)
        starts = np.append(0, np.bincount(owners[rows]).cumsum())
        pairs = index_pairs(truth[["user", "item"]], users, items).take(rows)
        values = truth["rating"].to_numpy()[rows] if "rating" in truth else np.ones(len(rows))
        found = Rows(starts, pairs.items, values.astype(np.float32), items.slots)
        return cls(pairs.users[starts[:-1]], found)

    def __len__(self) -> int:
        return len(self.users)

    def take(self, rows: Ints) -> Self:
        return replace(self, users=self.users[rows], items=self.items.take(rows))

    def where(self, keep: Mask) -> Self:
        """Only these entries, each with the value 1, and only the users who then have any."""
        items = self.items.with_values(np.ones(len(keep))).where(keep)
        return replace(self, items=items).take(np.flatnonzero(items.counts))

    def are_repeats(self, train: Histories) -> Mask:
        return values_at(train.pattern.take(self.users), self.items) > 0

    def open_to_lists(self, train: Histories, repeats: bool) -> Mask:
        return np.ones(len(self.items.columns), bool) if repeats else ~self.are_repeats(train)

    def sampled(self, most: int) -> Self:
        """In a random order, so that the first few are a sample too."""
        return self.take(np.random.default_rng(0).permutation(len(self))[:most])

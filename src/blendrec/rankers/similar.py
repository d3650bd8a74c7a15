"""Items that the same users chose; for an item that nobody has, those that look like it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.kernels.sparse import Rows
from blendrec.rankers.alike import look_alike
from blendrec.ratings import KnownPairs

KEPT = 30  # Similar items per item; more are computed on request.
SHRINKAGE = 10.0  # The number of shared users at which a cosine is halved.


class Alike(NamedTuple):
    """A row per item asked for, best first. Unused slots have the item -1."""

    items: Ints
    scores: Floats
    support: Ints  # Users who have both items.


@kernel
def _most_alike(
    wanted: Ints,
    item_starts: Ints,
    item_users: Ints,
    user_starts: Ints,
    user_items: Ints,
    items: Ints,
    scores: Floats,
    support: Ints,
) -> None:
    shared, touched = np.zeros(len(item_starts), np.int32), np.empty(len(item_starts), np.int32)
    for row, item in enumerate(wanted):
        count = 0
        for user in item_users[item_starts[item] : item_starts[item + 1]]:
            for entry in range(user_starts[user], user_starts[user + 1]):
                other = np.uint32(user_items[np.uint64(entry)])
                touched[np.uint32(count)] = other
                count += shared[other] == 0
                shared[other] += 1
        size, best, best_scores = item_starts[item + 1] - item_starts[item], items[row], scores[row]
        for other in touched[:count]:
            both = shared[other]
            cosine = both / np.sqrt(size * (item_starts[other + 1] - item_starts[other]))
            if other != item:
                offer(other, np.float32(cosine * both / (both + SHRINKAGE)), best, best_scores)
        for slot, other in enumerate(best):
            support[row, slot] = shared[other]
        for other in touched[:count]:
            shared[other] = 0


def most_alike(by_user: Rows, by_item: Rows, features: Rows | None, wanted: Ints, n: int) -> Alike:
    """The cosine of two items' sets of users, shrunk when they share few."""
    shape, wanted = (len(wanted), min(n, len(by_item))), wanted.astype(np.int32)
    found = Alike(np.full(shape, -1, "i4"), np.full(shape, -np.inf, "f4"), np.zeros(shape, "i4"))
    links = by_item.starts, by_item.columns, by_user.starts, by_user.columns
    parallel.run(
        lambda a, b: _most_alike(wanted[a:b], *links, *(table[a:b] for table in found)),
        parallel.balanced(np.append(0, by_item.counts[wanted].cumsum()), 64),
    )
    unpicked = np.flatnonzero(by_item.counts[wanted] == 0)
    if features is not None and len(unpicked):
        items, scores = found.items[unpicked], found.scores[unpicked]
        look_alike(features, by_item.counts, wanted[unpicked], items, scores)
        found.items[unpicked], found.scores[unpicked] = items, scores
    return found


@dataclass(frozen=True)
class SimilarItems:
    """Each item's `Alike`. An unused slot has the item itself, and the score -inf."""

    by_user: Rows  # The fitted users' items, without values.
    items: Ints
    scores: Floats
    support: Ints
    features: Rows | None = None

    @classmethod
    def fit(cls, known: KnownPairs, features: Rows | None = None) -> Self:
        every = np.arange(known.n_items, dtype=np.int32)
        items, scores, support = most_alike(known.by_user, known.by_item, features, every, KEPT)
        by_user = replace(known.by_user, values=np.empty(0, np.float32))
        return cls(by_user, np.where(items < 0, every[:, None], items), scores, support, features)

    @cached_property
    def _by_item(self) -> Rows:
        return replace(self.by_user, values=self.by_user.columns).transposed()

    def of(self, items: Ints, n: int) -> Alike:
        if n > self.items.shape[1]:
            return most_alike(self.by_user, self._by_item, self.features, items, n)
        scores = self.scores[items, :n]
        found = np.where(np.isfinite(scores), self.items[items, :n], -1)
        return Alike(found, scores, self.support[items, :n])

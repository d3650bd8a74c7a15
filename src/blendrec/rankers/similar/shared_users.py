"""The items whose users are most like an item's."""

from typing import NamedTuple

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.kernels.sparse import Rows

SHRINKAGE = 10.0  # The number of shared users at which a cosine is halved.


class Alike(NamedTuple):
    """A row per item asked for, best first. Unused slots have the score -inf."""

    items: Ints
    scores: Floats
    support: Ints  # Users who have both items.

    def best(self, scores: Floats, n: int) -> Alike:
        """The first `n` in the order of these scores, and with them."""
        order = np.argsort(-scores, axis=1, kind="stable")[:, :n]
        tables = self.items, scores, self.support
        return Alike(*(np.take_along_axis(own, order, axis=1) for own in tables))

    def rows(self, width: int) -> Rows:
        used = np.isfinite(self.scores)
        starts = np.append(0, used.sum(axis=1).cumsum())
        return Rows(starts, self.items[used], self.scores[used], width)


@kernel
def _most_alike(
    wanted: Ints, links: tuple, weight: float, bonuses: tuple, passing: Mask, out: tuple
) -> None:
    item_starts, item_users, user_starts, user_items = links
    (bonus_starts, bonus_items, bonus_values), (items, scores, support) = bonuses, out
    shared, touched = np.zeros(len(item_starts), np.int32), np.empty(len(item_starts), np.int32)
    bonus = np.zeros(len(item_starts), np.float32)
    for row, item in enumerate(wanted):
        count = 0
        for user in item_users[item_starts[item] : item_starts[item + 1]]:
            for entry in range(user_starts[user], user_starts[user + 1]):
                other = np.uint32(user_items[np.uint64(entry)])
                touched[np.uint32(count)] = other
                count += shared[other] == 0
                shared[other] += 1
        for entry in range(bonus_starts[row], bonus_starts[row + 1]):
            touched[count] = other = bonus_items[entry]
            count += shared[other] == 0 and bonus[other] == 0
            bonus[other] += bonus_values[entry]
        size, best, best_scores = item_starts[item + 1] - item_starts[item], items[row], scores[row]
        for other in touched[:count]:
            both, sizes = shared[other], size * (item_starts[other + 1] - item_starts[other])
            shrunk = both / np.sqrt(max(sizes, 1)) * both / (both + SHRINKAGE)
            if other != item and passing[other]:
                offer(other, np.float32(weight * shrunk + bonus[other]), best, best_scores)
        for slot, other in enumerate(best):
            support[row, slot] = shared[other]
        for other in touched[:count]:
            shared[other], bonus[other] = 0, 0


def most_alike(
    pattern: tuple[Rows, Rows],
    wanted: Ints,
    n: int,
    weight: float,
    bonuses: Rows,
    passing: Mask | None = None,
) -> Alike:
    """By `weight` times the cosine of two items' sets of users, shrunk when they share few.

    `pattern` is by user and by item. `bonuses` are added; they are above 0, in a row per wanted.
    """
    by_user, by_item = pattern
    shape, wanted = (len(wanted), min(n, len(by_item))), wanted.astype(np.int32)
    found = Alike(np.zeros(shape, "i4"), np.full(shape, -np.inf, "f4"), np.zeros(shape, "i4"))
    links = by_item.starts, by_item.columns, by_user.starts, by_user.columns
    passing = np.ones(len(by_item), bool) if passing is None else passing

    def block(a: int, b: int) -> None:
        own = bonuses.starts[a:], bonuses.columns, bonuses.values
        _most_alike(wanted[a:b], links, weight, own, passing, tuple(x[a:b] for x in found))

    parallel.run(block, parallel.balanced(np.append(0, by_item.counts[wanted].cumsum()), 64))
    return found

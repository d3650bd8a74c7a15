"""Varied lists, which hold at most so many items of each category."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from blendrec.arrays import Ints, Mask
from blendrec.blend.lists.top import GROWTH, Block, merged, ranks_in
from blendrec.kernels import kernel
from blendrec.kernels.sparse import Rows

Lists = Callable[[Ints, int], Iterator[Block]]
"""As `top_lists` gives them, for users and a length."""


@kernel
def _within(rows: Ints, items: Ints, categories: tuple, limits: Ints, n: int, kept: Mask) -> None:
    starts, columns = categories
    counts, counted_for = np.zeros(len(limits), np.int64), np.full(len(limits), -1)
    length = 0
    for entry, row in enumerate(rows):
        if entry and row != rows[entry - 1]:
            length = 0
        own, fits = columns[starts[items[entry]] : starts[items[entry] + 1]], length < n
        for category in own:
            if counted_for[category] != row:
                counted_for[category], counts[category] = row, 0
            fits &= counts[category] < limits[category]
        for category in own:
            counts[category] += fits
        kept[entry] = fits
        length += fits


@dataclass(frozen=True)
class Caps:
    """An item counts for each of its categories, and is skipped if any of them is full."""

    categories: Rows  # A row per item.
    limits: Ints  # For each category.

    def _longest(self, passing: Mask | None) -> int:
        """No list can hold more."""
        own = self.categories if passing is None else self.categories.take(np.flatnonzero(passing))
        available = np.bincount(own.columns, minlength=own.width)
        return int(np.minimum(available, self.limits).sum() + np.count_nonzero(own.counts == 0))

    def _cut(self, lists: Lists, users: Ints, block: Block, n: int, length: int) -> Block:
        """`block` has lists of this `length`. Those that end too soon are made again, longer."""
        rows, kept = block["row"], np.empty(len(block["row"]), bool)
        categories = self.categories.starts, self.categories.columns
        _within(rows, block["item"], categories, self.limits, n, kept)
        may_go_on = rows[block["rank"] == length]
        again = may_go_on[np.bincount(rows, kept)[may_go_on] < n]
        parts = [{key: own[kept & ~np.isin(rows, again)] for key, own in block.items()}]
        for longer in lists(users[again], GROWTH * length) if len(again) else ():
            part = self._cut(lists, users[again], longer, n, GROWTH * length)
            parts.append(part | {"row": again[part["row"]]})
        found = merged(parts)
        return found | {"rank": ranks_in(found["row"])}

    def applied(self, lists: Lists, users: Ints, n: int, passing: Mask | None) -> Iterator[Block]:
        """Each user's whole list, without the items that would pass a limit, cut at `n`."""
        n = max(min(n, self._longest(passing)), 1)
        for block in lists(users, GROWTH * n):
            yield self._cut(lists, users, block, n, GROWTH * n)

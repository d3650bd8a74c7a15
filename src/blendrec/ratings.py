"""Ratings as models see them: indices instead of ids, and sparse rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Shape(NamedTuple):
    """The size of a data set, from which memory and run time are estimated."""

    users: int
    items: int
    ratings: int

    @property
    def density(self) -> float:
        """Ratings per user or item: what there is to learn each row's parameters from."""
        return self.ratings / (self.users + self.items)


@kernel
def _group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    starts = np.zeros(count + 1, np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(count):
        starts[key + 1] += starts[key]
    free = starts[:-1].copy()
    order = np.empty(len(keys), np.int32)
    for position, key in enumerate(keys):
        order[free[key]] = position
        free[key] += 1
    return starts, order


def group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """A stable counting sort: `order[starts[k]:starts[k + 1]]` are the positions of key `k`."""
    return _group(np.require(keys, np.int32, ["C", "W"]), count)


@dataclass(frozen=True)
class Rows:
    """A sparse matrix by rows. Row `r` holds the entries `starts[r]` to `starts[r + 1]`."""

    starts: Ints  # int64
    columns: Ints
    values: Floats
    width: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.starts)

    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    def sums(self, values: Floats) -> Floats:
        """Each row's float64 sum of `values`, which are one per entry."""
        sums = np.zeros(len(self))
        filled = self.counts > 0
        sums[filled] = np.add.reduceat(values, self.starts[:-1][filled], dtype=np.float64)
        return sums

    def transposed(self) -> "Rows":
        starts, order = group(self.columns, self.width)
        return Rows(starts, self.owners()[order], self.values[order], len(self))

    def matrix(self, values: Floats | None = None) -> "csr_array":
        """A SciPy view, with other `values` if given."""
        from scipy.sparse import csr_array

        data = self.values if values is None else values
        starts = self.starts.astype(np.int32)
        return csr_array((data, self.columns, starts), shape=(len(self), self.width))


@dataclass(frozen=True)
class Ratings:
    """Distinct (user, item) pairs with their values. Any user or item may have no rating."""

    users: Ints
    items: Ints
    values: Floats
    n_users: int
    n_items: int

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> Shape:
        return Shape(self.n_users, self.n_items, len(self))

    def user_order(self) -> tuple[Ints, Ints]:
        return group(self.users, self.n_users)

    @cached_property
    def by_user(self) -> Rows:
        """One row per user, with the ratings in the order given."""
        starts, order = self.user_order()
        return Rows(starts, self.items[order], self.values[order], self.n_items)

    @cached_property
    def by_item(self) -> Rows:
        return self.transposed().by_user

    @cached_property
    def user_counts(self) -> Ints:
        return np.bincount(self.users, minlength=self.n_users).astype(np.int32)

    @cached_property
    def item_counts(self) -> Ints:
        return np.bincount(self.items, minlength=self.n_items).astype(np.int32)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean(dtype=np.float64))

    @cached_property
    def spread(self) -> float:
        """The standard deviation, or 1 if all ratings are equal, so that it can divide."""
        return float(self.values.std(dtype=np.float64)) or 1.0

    @cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    def transposed(self) -> Self:
        return type(self)(self.items, self.users, self.values, self.n_items, self.n_users)

    def take(self, rows: Ints | Mask) -> Self:
        return type(self)(
            self.users[rows], self.items[rows], self.values[rows], self.n_users, self.n_items
        )

    def inner_split(self, fraction: float, seed: int) -> tuple[Self, Self]:
        """Rows to fit and rows to stop on. Stopping rules use this, never a held-out split."""
        aside = np.zeros(len(self), bool)
        count = min(max(1, round(fraction * len(self))), len(self) - 1)
        aside[np.random.default_rng(seed).choice(len(self), count, replace=False)] = True
        return self.take(~aside), self.take(aside)


@dataclass(frozen=True)
class Known(Ratings):
    """Every pair that is known to exist, with a value of 1: the pattern."""

    covers_targets: bool = False  # Whether the pairs to predict are among them.

"""Sparse rows, as the plain arrays that kernels take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels import kernel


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


class Runs(NamedTuple):
    """Each row's run of pairs, from the `first` row on, so that one user costs no more than one."""

    first: int
    starts: Ints


def runs_of(rows: Ints) -> tuple[Runs, Ints]:
    """With the order of the pairs, as `group` gives it."""
    first, last = (int(rows.min()), int(rows.max())) if len(rows) else (0, 0)
    starts, order = group(rows - first, last + 1 - first)
    return Runs(first, starts), order


@dataclass(frozen=True)
class Rows:
    """A sparse matrix by rows. Row `r` holds the entries `starts[r]` to `starts[r + 1]`."""

    starts: Ints  # int64
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def empty(cls, count: int, width: int) -> Rows:
        return cls(np.zeros(count + 1, np.int64), np.empty(0, "i4"), np.empty(0, "f4"), width)

    @classmethod
    def identity(cls, count: int) -> Rows:
        return cls(np.arange(count + 1), np.arange(count, dtype="i4"), np.ones(count, "f4"), count)

    @classmethod
    def stacked(cls, parts: Sequence[Rows]) -> Rows:
        """The rows of each part, one part after another."""
        if len(parts) == 1:
            return parts[0]
        starts = np.append(0, np.concatenate([part.counts for part in parts]).cumsum())
        columns = np.concatenate([part.columns for part in parts])
        return cls(starts, columns, np.concatenate([part.values for part in parts]), parts[0].width)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    def sums(self, values: Floats) -> Floats:
        """Each row's float64 sum of `values`, which are one per entry."""
        sums = np.zeros(len(self))
        filled = self.counts > 0
        sums[filled] = np.add.reduceat(values, self.starts[:-1][filled], dtype=np.float64)
        return sums

    def entries(self, rows: Ints) -> tuple[Ints, Ints]:
        """The starts that these rows would have alone, and the positions of their entries."""
        counts = self.starts[rows + 1] - self.starts[rows]
        starts = np.append(0, counts.cumsum())
        return starts, np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], counts)

    def take(self, rows: Ints) -> Rows:
        starts, entries = self.entries(rows)
        return Rows(starts, self.columns[entries], self.values[entries], self.width)

    def where(self, keep: Mask) -> Rows:
        """The same rows, with only the entries that `keep` marks."""
        kept = np.flatnonzero(keep)
        starts = np.searchsorted(kept, self.starts)
        return Rows(starts, self.columns[kept], self.values[kept], self.width)

    def beside(self, other: Rows) -> Rows:
        """Each row's entries here, and then those that it has in `other`."""
        by_turns = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        both = Rows.stacked([self, other]).take(by_turns)
        return Rows(self.starts + other.starts, both.columns, both.values, self.width)

    def with_values(self, values: Floats) -> Rows:
        return Rows(self.starts, self.columns, values.astype(np.float32, copy=False), self.width)

    def spread(self, by_row: np.ndarray) -> np.ndarray:
        """For each entry, its row's value."""
        return np.repeat(by_row, self.counts)

    def scaled(self, rows: Floats | None = None, columns: Floats | None = None) -> Rows:
        """With a factor for each row, for each column, or both."""
        values = self.values if rows is None else self.values * self.spread(rows.astype("f4"))
        if columns is not None:
            values = values * columns[self.columns]
        return self.with_values(values)

    def ranks(self) -> Ints:
        """Each entry's place in its row, from 0."""
        return np.arange(len(self.columns)) - self.spread(self.starts[:-1])

    @property
    def arrays(self) -> tuple[Ints, Ints, Floats]:
        """As a kernel takes them."""
        return self.starts, self.columns, self.values

    def transposed(self) -> Rows:
        starts, order = group(self.columns, self.width)
        return Rows(starts, self.owners()[order], self.values[order], len(self))

    def matrix(self, values: Floats | None = None) -> csr_array:
        """A SciPy view, with other `values` if given."""
        data = self.values if values is None else values
        starts = self.starts.astype(np.int32)
        return csr_array((data, self.columns, starts), shape=(len(self), self.width))


def unit_rows(rows: Rows) -> Rows:
    lengths = np.sqrt(rows.sums(np.square(rows.values))).astype(np.float32)
    return rows.with_values(rows.values / rows.spread(lengths))


def most_popular(rows: Rows, limit: int) -> Ints:
    """The columns with the most entries, most first; none is empty."""
    counts = np.bincount(rows.columns, minlength=rows.width)
    return np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]


def places_of(chosen: Ints, count: int) -> Ints:
    """Where each of `count` items stands among the chosen ones, or -1."""
    places = np.full(count, -1, np.int32)
    places[chosen] = np.arange(len(chosen))
    return places


def restricted(rows: Rows, places: Ints) -> Rows:
    """The entries of the columns that have a place, renumbered by it."""
    columns = places[rows.columns]
    return Rows(rows.starts, columns, rows.values, int(places.max()) + 1).where(columns >= 0)

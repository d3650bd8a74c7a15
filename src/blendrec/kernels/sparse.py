"""Sparse rows, as the plain arrays that kernels take."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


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

    def take(self, rows: Ints) -> "Rows":
        counts = self.starts[rows + 1] - self.starts[rows]
        starts = np.append(0, counts.cumsum())
        entries = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], counts)
        return Rows(starts, self.columns[entries], self.values[entries], self.width)

    def transposed(self) -> "Rows":
        starts, order = group(self.columns, self.width)
        return Rows(starts, self.owners()[order], self.values[order], len(self))

    def matrix(self, values: Floats | None = None) -> "csr_array":
        """A SciPy view, with other `values` if given."""
        from scipy.sparse import csr_array

        data = self.values if values is None else values
        starts = self.starts.astype(np.int32)
        return csr_array((data, self.columns, starts), shape=(len(self), self.width))

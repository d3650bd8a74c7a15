"""Sorting, joining and reading short lists of items, which are sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.kernels.sparse import Rows

SHORT = 128  # Up to this length, inserting beats sorting.


@dataclass(frozen=True)
class Barred:
    """The columns that each row may not hold: its `own`, and those that fail a filter."""

    own: Rows
    passing: Mask | None = None  # For each column. None lets all pass.

    def filtered(self, columns: Ints) -> Ints:
        return columns if self.passing is None else columns[self.passing[columns]]

    def removed_from(self, rows: Rows) -> Rows:
        """The distinct columns that are left, with values of 1."""
        left = joined([rows], self.own)
        return left if self.passing is None else left.where(self.passing[left.columns])


@kernel
def _best_first(starts: Ints, values: Floats, kept_starts: Ints, entries: Ints) -> None:
    scores = np.empty(SHORT, np.float32)
    for row in range(len(starts) - 1):
        first, last = starts[row], starts[row + 1]
        out = entries[kept_starts[row] : kept_starts[row + 1]]
        if len(out):
            best_scores = scores[: len(out)]
            best_scores[:], out[:] = -np.inf, first
            for entry in range(first, last):
                offer(entry, values[entry], out, best_scores)


def best_first(rows: Rows, n: int) -> tuple[Rows, Ints]:
    """Each row's `n` largest finite values, and their positions. The earlier wins a tie."""
    starts = np.append(0, np.minimum(rows.counts, min(n, len(rows.columns))).cumsum())
    if np.diff(starts).max(initial=0) > SHORT:
        entries = np.lexsort((-rows.values, rows.owners()))[rows.ranks() < n]
    else:
        entries = np.empty(starts[-1], np.int64)
        _best_first(rows.starts, rows.values, starts, entries)
    return Rows(starts, rows.columns[entries], rows.values[entries], rows.width), entries


@kernel
def _ranks_of(starts: Ints, values: Floats, wanted: tuple, out: Ints) -> None:
    wanted_starts, entries = wanted
    for row in range(len(starts) - 1):
        for at in range(wanted_starts[row], wanted_starts[row + 1]):
            own, ahead = entries[at], 0
            value = values[own]
            for earlier in range(np.uint64(starts[row]), np.uint64(own)):
                ahead += values[earlier] >= value
            for later in range(np.uint64(own + 1), np.uint64(starts[row + 1])):
                ahead += values[later] > value
            out[at] = ahead


def ranks_of(rows: Rows, entries: Ints) -> Rows:
    """For these rising positions, the places that `best_first` would give them, as columns."""
    starts, ranks = np.searchsorted(entries, rows.starts), np.empty(len(entries), np.int32)
    _ranks_of(rows.starts, rows.values, (starts, entries), ranks)
    return Rows(starts, ranks, rows.values[entries], rows.width)


@kernel
def _joined(parts: tuple, barred: tuple, width: int, starts: Ints, out: Ints) -> None:
    (part_starts, columns, _), (barred_starts, barred_columns, _) = parts, barred
    rows, taken_by, count = len(starts) - 1, np.zeros(width, np.int32), 0
    for row in range(rows):
        for column in barred_columns[barred_starts[row] : barred_starts[row + 1]]:
            taken_by[column] = row + 1
        for own in range(row, len(part_starts) - 1, rows):
            for column in columns[part_starts[own] : part_starts[own + 1]]:
                if taken_by[column] != row + 1:
                    taken_by[column], out[count] = row + 1, column
                    count += 1
        starts[row + 1] = count


def joined(parts: Sequence[Rows], barred: Rows | None = None) -> Rows:
    """Each row's distinct columns in all parts, but not the barred ones. The values are 1."""
    count, stacked = len(parts[0]), Rows.stacked(parts)
    barred = Rows.empty(count, stacked.width) if barred is None else barred
    starts, columns = np.zeros(count + 1, np.int64), np.empty_like(stacked.columns)
    _joined(stacked.arrays, barred.arrays, stacked.width, starts, columns)
    return Rows(starts, columns[: starts[-1]], np.ones(starts[-1], np.float32), stacked.width)


def first_open(order: Ints, barred: Barred, n: int) -> Rows:
    """For each row, the first `n` of `order` that are not barred."""
    order, own = barred.filtered(order), barred.own
    counts = np.minimum(own.counts + min(n, len(order)), len(order))
    starts = np.append(0, counts.cumsum())
    columns = order[np.arange(starts[-1]) - np.repeat(starts[:-1], counts)].astype(np.int32)
    found = joined([Rows(starts, columns, np.ones(len(columns), "f4"), own.width)], own)
    return found.where(found.ranks() < n)


@kernel
def _values_at(rows: tuple, wanted: tuple, width: int, out: Floats) -> None:
    (starts, columns, values), (wanted_starts, wanted_columns, _) = rows, wanted
    sums = np.zeros(width, np.float32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            sums[columns[entry]] += values[entry]
        for entry in range(wanted_starts[row], wanted_starts[row + 1]):
            out[entry] = sums[wanted_columns[entry]]
        for entry in range(starts[row], starts[row + 1]):
            sums[columns[entry]] = 0


def values_at(rows: Rows, wanted: Rows) -> Floats:
    """The value at each entry of `wanted`: 0 if `rows` lacks it, and the sum if it repeats."""
    out = np.empty(len(wanted.columns), np.float32)
    _values_at(rows.arrays, wanted.arrays, rows.width, out)
    return out


def row_maxima(rows: Rows, values: Floats) -> Floats:
    """For each entry, the largest of its row's `values`, which have one or a line per entry."""
    filled = rows.counts > 0
    return np.repeat(np.maximum.reduceat(values, rows.starts[:-1][filled]), rows.counts[filled], 0)

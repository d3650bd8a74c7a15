"""One side's similarities, reinforced by the other's.

With x the ratings scaled to [0, 1], w = 1 − 2|x_p − x_q| and V the other side's similarities,

    U[a, b] ← (1 − α) U[a, b] + α Σ w V[p, q] / Σ |w|,  over a's ratings p and b's ratings q.

A rating q matters only by its cell: its column and its level. So both sums are products of the
rows × cells indicator matrix with a table that holds, per row a and cell, the sums over p.
"""

from typing import NamedTuple, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import inline, kernel
from blendrec.kernels.draws import below, stream
from blendrec.kernels.sparse import Rows

BLOCK = 32  # Rows whose tables are multiplied at once.
NO_EVIDENCE = 1e-4  # A pair whose Σ |w| is below this keeps its similarity.


@kernel
def _choose(starts: Ints, size: int, seed: int, step: int) -> Ints:
    """Each row's entries, or a uniform subset of `size` of them, by selection sampling."""
    chosen = np.empty(starts[-1], np.int64)
    key, count = stream(seed, step), 0
    for row in range(len(starts) - 1):
        full = count + size
        for entry in range(starts[row], starts[row + 1]):
            if np.int64(below(key, entry, starts[row + 1] - entry)) < full - count:
                chosen[count] = entry
                count += 1
    return chosen[:count]


def sample(rows: Rows, size: int, seed: int, step: int) -> Rows:
    """At most `size` random entries of each row, in their order."""
    chosen = _choose(rows.starts, size, seed, step)
    starts = np.searchsorted(chosen, rows.starts)
    return Rows(starts, rows.columns[chosen], rows.values[chosen], rows.width)


class Cells(NamedTuple):
    """Rows whose entries rise in value, and their distinct (level, column) pairs, by level."""

    starts: Ints
    columns: Ints
    values: Floats
    cell_of: Ints  # Each entry's cell.
    levels: Floats
    level_starts: Ints  # Each level's first cell.
    cell_columns: Ints

    @classmethod
    def of(cls, rows: Rows) -> Self:
        levels, level_of = np.unique(rows.values, return_inverse=True)
        keys, cell_of = np.unique(level_of * rows.width + rows.columns, return_inverse=True)
        level_starts = np.searchsorted(keys, np.arange(len(levels) + 1) * rows.width)
        entries = rows.starts, rows.columns, rows.values, cell_of.astype(np.uint32)
        return cls(*entries, levels, level_starts, (keys % rows.width).astype(np.uint32))


@kernel
def _masses(values: Floats, levels: Floats) -> Floats:
    """Σ_p |1 − 2|x_p − y|| for each level y, in one pass per kink over the rising x and y.

    For d in [−1, 1], |1 − 2|d|| = 4 (d + ½)₊ − 4 d₊ + 4 (d − ½)₊ − 2d − 1.
    """
    count, total = len(values), 0.0
    for value in values:
        total += value
    out = np.empty(len(levels))
    for level in range(len(levels)):
        out[level] = 2 * (total - count * np.float64(levels[level])) - count
    for shift, slope in (0.5, 4.0), (0.0, -4.0), (-0.5, 4.0):
        passed, total = 0, 0.0
        for level in range(len(levels)):
            kink = levels[level] + shift
            while passed < count and values[passed] < kink:
                total += values[passed]
                passed += 1
            out[level] += slope * (passed * kink - total)
    return out


@inline
def _add_row(source: Floats, value: np.float32, plain: Floats, weighted: Floats) -> None:
    for at in range(len(source)):
        plain[at] += source[at]
        weighted[at] += value * source[at]


@kernel
def _tabulate(cells: Cells, row: int, other: Floats, sums: Floats, masses: Floats) -> None:
    """Write one row's Σ_p w V[p, column] and Σ_p |w| for every cell.

    As w = 1 − 2 (x − y) − 4 (y − x)₊, running sums of V and x·V serve any number of levels y.
    """
    entry, stop = cells.starts[row], cells.starts[row + 1]
    level_masses = _masses(cells.values[entry:stop], cells.levels)
    plain, weighted = np.zeros(len(other), np.float32), np.zeros(len(other), np.float32)
    one, two, four = np.float32(1), np.float32(2), np.float32(4)
    for level, y in enumerate(cells.levels):
        for cell in range(cells.level_starts[level], cells.level_starts[level + 1]):
            column = cells.cell_columns[cell]
            sums[cell] = four * (weighted[column] - y * plain[column])
            masses[cell] = level_masses[level]
        while entry < stop and cells.values[entry] <= y:
            _add_row(other[cells.columns[entry]], y, plain, weighted)
            entry += 1
    for level, y in enumerate(cells.levels):
        for cell in range(cells.level_starts[level], cells.level_starts[level + 1]):
            column = cells.cell_columns[cell]
            sums[cell] += (one + two * y) * plain[column] - two * weighted[column]


@kernel
def _update(
    starts: Ints, cell_of: Ints, table: Floats, first: int, alpha: np.float32, own: Floats
) -> float:
    """Update the pairs of a block's rows with all later rows. Returns their squared change."""
    lanes = table.shape[1] // 2
    totals = np.empty(2 * lanes, np.float32)
    change = 0.0
    for b in range(first + 1, len(own)):
        totals[:] = 0
        for cell in cell_of[starts[b] : starts[b + 1]]:
            for lane in range(len(totals)):
                totals[lane] += table[cell, lane]
        for lane in range(min(lanes, b - first)):
            if totals[lanes + lane] > NO_EVIDENCE:
                a = first + lane
                target = min(max(totals[lane] / totals[lanes + lane], -1), 1)
                step = alpha * (target - own[a, b])
                own[a, b] = own[b, a] = own[a, b] + step
                change += 2 * step * step
    return change


def reinforce(rows: Rows, own: Floats, other: Floats, alpha: float) -> float:
    """Update the symmetric `own` in place, and return the Frobenius norm of the change.

    Each row's values must rise, within [0, 1].
    """
    cells = Cells.of(rows)

    def work(first: int, stop: int) -> float:
        table = np.empty((2, stop - first, len(cells.cell_columns)), np.float32)
        for row in range(first, stop):
            _tabulate(cells, row, other, *table[:, row - first])
        table = np.ascontiguousarray(table.reshape(2 * (stop - first), -1).T)
        return _update(cells.starts, cells.cell_of, table, first, np.float32(alpha), own)

    return sum(parallel.run(work, parallel.blocks(len(rows), BLOCK))) ** 0.5

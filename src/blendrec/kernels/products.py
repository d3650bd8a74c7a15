"""Products of sparse rows, of which only the best entries, or some wanted ones, are kept."""

from collections.abc import Callable

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels import inline, kernel
from blendrec.kernels.shortlists import Barred
from blendrec.kernels.sparse import Rows

BLOCK_ROWS = 1024
BARRED = np.float32(np.nan)  # It stays so in any sum, and is above nothing.
UNTOUCHED = np.float32(0)


@inline
def _partition(places: Ints, keys: Floats, count: int, keep: int) -> None:
    """Move the `keep` largest of the first `count` keys to the front, the least of them last."""
    low, high = 0, count - 1
    while low < high:
        pivot, left, right = keys[keep - 1], low, high
        while left <= right:
            while keys[left] > pivot:
                left += 1
            while keys[right] < pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                places[left], places[right] = places[right], places[left]
                left, right = left + 1, right - 1
        if right < keep - 1:
            low = left
        if left > keep - 1:
            high = right


@inline
def _largest(values: Floats, by_size: bool, places: Ints, keys: Floats) -> int:
    """Put the places of the largest values above 0 in the first half of `places`; count them."""
    keep, count, floor = len(places) // 2, 0, np.float32(0)
    for place in range(len(values)):
        key = abs(values[place]) if by_size else values[place]
        if key > floor:
            places[count], keys[count] = place, key
            count += 1
            if count == 2 * keep:
                _partition(places, keys, count, keep)
                count, floor = keep, keys[keep - 1]
    if count > keep:
        _partition(places, keys, count, keep)
    return min(count, keep)


@inline
def _add_row(row: int, left: tuple, right: tuple, sums: Floats, touched: Ints) -> int:
    """Add one row of the product to `sums`, and count the columns that it puts in `touched`."""
    (starts, columns, values), (right_starts, right_columns, right_values) = left, right
    work = 0
    for entry in range(starts[row], starts[row + 1]):
        work += right_starts[columns[entry] + 1] - right_starts[columns[entry]]
    is_dense, count = work >= len(sums), 0
    for entry in range(starts[row], starts[row + 1]):
        middle, value = columns[entry], values[entry]
        first, last = np.uint64(right_starts[middle]), np.uint64(right_starts[middle + 1])
        if is_dense:
            for at in range(first, last):
                sums[np.uint32(right_columns[at])] += value * right_values[at]
        else:
            for at in range(first, last):
                column = np.uint32(right_columns[at])
                touched[np.uint32(count)] = column
                count += sums[column] == UNTOUCHED
                sums[column] += value * right_values[at]
    if is_dense:
        for place in range(len(sums)):
            touched[place] = place
    return len(sums) if is_dense else count


@kernel
def _best_of_product(
    first: int, left: tuple, right: tuple, barred: tuple, passing: Mask, width: int, out: tuple
) -> None:
    (barred_starts, barred_columns, _), (counts, columns, values) = barred, out
    sums, found = np.zeros(width, np.float32), np.empty(width, np.float32)
    touched = np.empty(width + 1, np.int32)
    places, keys = np.empty(2 * columns.shape[1], np.int32), np.empty(2 * columns.shape[1], "f4")
    for slot in range(len(counts)):
        row = first + slot
        left_out = barred_columns[barred_starts[row] : barred_starts[row + 1]]
        for column in left_out:
            sums[column] = BARRED
        count = _add_row(row, left, right, sums, touched)
        for place in range(count):
            column = np.uint32(touched[place])
            found[place], sums[column] = sums[column], UNTOUCHED
        for column in left_out:
            sums[column] = UNTOUCHED
        for place in range(count if len(passing) else 0):
            found[place] *= passing[touched[place]]
        counts[slot] = _largest(found[:count], False, places, keys)
        for kept in range(counts[slot]):
            columns[slot, kept], values[slot, kept] = touched[places[kept]], keys[kept]


@kernel
def _best_of_dense(table: Floats, by_size: bool, out: tuple) -> None:
    counts, columns, values = out
    places, keys = np.empty(2 * columns.shape[1], np.int32), np.empty(2 * columns.shape[1], "f4")
    for row in range(len(table)):
        counts[row] = _largest(table[row], by_size, places, keys)
        for kept in range(counts[row]):
            columns[row, kept], values[row, kept] = places[kept], table[row, places[kept]]


@kernel
def _product_at(left: tuple, right: tuple, wanted: tuple, width: int, out: Floats) -> None:
    starts, columns, _ = wanted
    sums, touched = np.zeros(width, np.float32), np.empty(width + 1, np.int32)
    for row in range(len(starts) - 1):
        count = _add_row(row, left, right, sums, touched)
        for entry in range(starts[row], starts[row + 1]):
            out[entry] = sums[columns[entry]]
        for place in range(count):
            sums[np.uint32(touched[place])] = UNTOUCHED


def _collect(fill: Callable[[tuple], None], count: int, keep: int, width: int) -> Rows:
    """`fill` takes each row's count, and tables of columns and of values with `keep` slots."""
    keep = min(keep, max(width, 1))
    counts = np.empty(count, np.int64)
    columns, values = np.empty((count, keep), np.int32), np.empty((count, keep), np.float32)
    fill((counts, columns, values))
    used = np.arange(keep) < counts[:, None]
    return Rows(np.append(0, counts.cumsum()), columns[used], values[used], width)


def best_of_product(left: Rows, right: Rows, keep: int, barred: Barred | None = None) -> Rows:
    """Each row's largest entries above 0 in `left @ right`, in no order. None is barred."""
    barred = barred or Barred(Rows.empty(len(left), right.width))
    passing = np.empty(0, bool) if barred.passing is None else barred.passing
    sides = left.arrays, right.arrays, barred.own.arrays, passing

    def block(a: int, b: int) -> Rows:
        def fill(out: tuple) -> None:
            _best_of_product(a, *sides, right.width, out)

        return _collect(fill, b - a, keep, right.width)

    parts = parallel.run(block, parallel.blocks(len(left), BLOCK_ROWS))
    return Rows.stacked(parts or [Rows.empty(0, right.width)])


def best_of_dense(table: Floats, keep: int, by_size: bool = False) -> Rows:
    """Each row's largest entries above 0, or else the furthest from 0, in no order."""
    table = np.ascontiguousarray(table, np.float32)
    return _collect(
        lambda out: _best_of_dense(table, by_size, out), len(table), keep, table.shape[1]
    )


def product_at(left: Rows, right: Rows, wanted: Rows) -> Floats:
    """`left @ right` at each entry of `wanted`."""
    out = np.empty(len(wanted.columns), np.float32)
    _product_at(left.arrays, right.arrays, wanted.arrays, right.width, out)
    return out

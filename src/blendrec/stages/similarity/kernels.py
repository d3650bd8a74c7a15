"""One row's similarities to all others, and the vote of the nearest.

Rows are users for a user model and items for an item model; columns are the other side.
"""

from typing import NamedTuple

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels import inline, kernel, summing_kernel

COSINE, CORATED_COSINE, SIGRA = range(3)  # PCC is a cosine of centred values.
WEIGHTINGS = ("none", "normal", "significance", "sigmoid")
NORMAL, SIGNIFICANCE, SIGMOID = 1, 2, 3
ROUNDING = 1e-6  # A smaller cosine is a rounded zero, and must not make a neighbour.

Sparse = tuple[Ints, Ints, Floats]  # The starts, columns and values of a `Rows`.


class Measure(NamedTuple):
    """All that a row of similarities is computed from."""

    rows: Sparse  # Whose neighbours are sought.
    columns: Sparse  # The possible neighbours, by column.
    sizes: Ints  # How many ratings each of those has.
    formula: int
    weighting: int
    beta: float
    square: bool  # Whether both hold the same rows, so that a row must not find itself.


@inline
def _entries(matrix: Sparse, row: int) -> tuple[Ints, Floats]:
    starts, columns, values = matrix
    return columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]


@kernel
def _similarities(measure: Measure, row: int, sums: Floats, met: Ints, out: Floats) -> int:
    """Write `out[met[:n]]` for the n rows that share a column with `row`, and return n.

    The time is that of the row's co-ratings. `sums` is all zero before and after.
    """
    formula, weighting, sizes = measure.formula, measure.weighting, measure.sizes
    shared, products, own_squares, other_squares = sums[0], sums[1], sums[2], sums[3]
    columns, values = _entries(measure.rows, row)
    found = np.uint64(0)
    for entry in range(len(columns)):
        x = values[entry]
        others, theirs = _entries(measure.columns, columns[entry])
        for at in range(len(others)):
            other, y = np.uint32(others[at]), theirs[at]
            met[found] = other
            found += np.uint64(shared[other] == 0)
            shared[other] += np.float32(1)
            products[other] += min(x, y) / max(x, y) if formula == SIGRA else x * y
            if formula == CORATED_COSINE:
                own_squares[other] += x * x
                other_squares[other] += y * y
    for other in met[:found]:
        common, value = np.float64(shared[other]), np.float64(products[other])
        mean_size = (len(columns) + sizes[other]) / 2
        if formula == SIGRA:
            value /= common * (1 + np.exp(-mean_size / common))
        elif formula == CORATED_COSINE:
            norms = np.sqrt(np.float64(own_squares[other]) * other_squares[other])
            value = value / norms if norms > 0 else np.float64(0)
            own_squares[other] = other_squares[other] = 0
        shared[other] = products[other] = 0
        if abs(value) < ROUNDING:
            value = np.float64(0)
        if weighting == NORMAL:
            value *= common / mean_size
        elif weighting == SIGNIFICANCE:
            value *= min(common / measure.beta, 1.0)
        elif weighting == SIGMOID:
            value /= 1 + np.exp(-common / 2)
        out[other] = value
    if measure.square:
        out[row] = 0
    return np.int64(found)  # type: ignore[return-value]


def scratch(count: int) -> tuple[Floats, Ints]:
    """One thread's working space for similarities to `count` rows."""
    return np.zeros((4, count), np.float32), np.empty(count + 1, np.uint32)


@kernel
def fill(measure: Measure, start: int, stop: int, sums: Floats, met: Ints, out: Floats) -> None:
    for row in range(start, stop):
        _similarities(measure, row, sums, met, out[row])


@inline
def _count_above(weights: Floats, level: np.float32) -> np.int32:
    count = np.int32(0)
    for at in range(len(weights)):
        count = np.int32(count + np.int32(weights[at] > level))
    return count


@summing_kernel
def _vote(weights: Floats, values: Floats, k: int) -> tuple[np.float32, np.float32]:
    """Σ w·value and Σ w over the k largest positive weights; ties share the last places.

    The cut is found by bisection, since counting vectorises and a heap does not.
    """
    low = high = share = total = mass = np.float32(0)
    above_low = _count_above(weights, low)
    if above_low > k:
        high, above_high = np.float32(2), np.int32(0)  # No similarity is above 1.
        while above_high < k:
            middle = np.float32(0.5) * (low + high)
            if not low < middle < high:
                break
            above = _count_above(weights, middle)
            if above > k:
                low, above_low = middle, above
            else:
                high, above_high = middle, above
        share = np.float32((k - above_high) / (above_low - above_high))
    for at in range(len(weights)):
        weight = weights[at]
        weight *= np.float32(1) if weight > high else share if weight > low else np.float32(0)
        total += weight * values[at]
        mass += weight
    return total, mass


@kernel
def votes(
    measure: Measure,
    matrix: Floats,
    voters: Sparse,
    k: int,
    rows: Ints,
    columns: Ints,
    sums: Floats,
    met: Ints,
    spare: Floats,
    out: Floats,
) -> None:
    """Each pair's two sums from `_vote`. Pairs come sorted by row.

    If `matrix` is empty, each row is computed once, into the zeroed `spare[0]`.
    """
    line, weights = spare[0], spare[1]
    found = 0
    for pair in range(len(rows)):
        if len(matrix):
            line = matrix[rows[pair]]
        elif pair == 0 or rows[pair] != rows[pair - 1]:
            for other in met[:found]:
                line[other] = 0
            found = _similarities(measure, np.int64(rows[pair]), sums, met, line)
        others, values = _entries(voters, columns[pair])
        for at in range(len(others)):
            weights[at] = line[np.uint32(others[at])]
        out[pair, 0], out[pair, 1] = _vote(weights[: len(others)], values, k)

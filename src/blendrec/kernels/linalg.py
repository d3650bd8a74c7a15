"""Linear algebra that several models share."""

import numpy as np
lazy from scipy.linalg import get_lapack_funcs

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.errors import BlendrecError
from blendrec.kernels import kernel, summing_kernel
from blendrec.kernels.lanes import LANES, aligned_zeros, load, padded, splat, store
from blendrec.kernels.sparse import Rows


@summing_kernel
def _pair_dots(left: Floats, right: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    for pair in range(len(out)):
        a, b = left[rows[pair]], right[columns[pair]]
        total = np.float32(0)
        for factor in range(len(a)):
            total += a[factor] * b[factor]
        out[pair] = total


def pair_dots(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    """`(left[rows] * right[columns]).sum(1)` in float32, without the two gathered copies."""
    left, right = (np.require(side, np.float32, ["C", "W"]) for side in (left, right))
    rows, columns = (np.require(side, np.int32, ["C", "W"]) for side in (rows, columns))
    out = np.empty(len(rows), np.float32)
    parallel.run(
        lambda a, b: _pair_dots(left, right, rows[a:b], columns[a:b], out[a:b]),
        parallel.blocks(len(out), 1 << 16),
    )
    return out


def principal_axes(tall: Floats, keep: int | None = None) -> tuple[Floats, Floats]:
    """Singular values, largest first, and right singular vectors as columns; noise is dropped."""
    squares, vectors = np.linalg.eigh(parallel.cross(tall, tall))
    order = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1][:keep]
    return np.sqrt(squares[order]), vectors[:, order]


def _orthonormal(tall: Floats) -> Floats:
    values, vectors = principal_axes(tall)
    return parallel.matmul(tall, (vectors / values).astype(np.float32))


def centred_directions(rows: Rows, rank: int, passes: int = 3) -> Floats:
    """The leading right singular vectors, as columns, of a sparse matrix less its column means.

    This is randomised subspace iteration, so the time is linear in the entries. It may return
    fewer than `rank` columns, if the matrix has no more.
    """
    columns = rows.transposed()
    means = (columns.sums(columns.values) / len(rows)).astype(np.float32)
    width = min(padded(rank + 8), len(rows), rows.width)
    right = np.random.default_rng(0).standard_normal((rows.width, width), np.float32)
    for _ in range(passes):
        left = _orthonormal(sparse_product(rows, right) - means @ right)
        right = _orthonormal(sparse_product(columns, left) - np.outer(means, left.sum(axis=0)))
    _, rotation = principal_axes(sparse_product(rows, right) - means @ right, rank)
    return parallel.matmul(right, rotation.astype(np.float32))


def leading_directions(rows: Rows, rank: int, passes: int = 8) -> Floats:
    """About the leading right singular vectors, as columns, where singular values fall slowly.

    This too is subspace iteration. Columns are made orthonormal after every second product only.
    """
    columns, width = rows.transposed(), min(padded(rank + rank // 8), len(rows), rows.width)
    start = np.random.default_rng(0).standard_normal((len(rows), width), np.float32)
    right = _orthonormal(sparse_product(columns, start))
    for _ in range(passes):
        right = _orthonormal(sparse_product(columns, sparse_product(rows, right)))
    _, rotation = principal_axes(sparse_product(rows, right), rank)
    return parallel.matmul(right, rotation.astype(np.float32))


def ridge_inverse(gram: Floats, ridge: float | Floats, precision: type = np.float64) -> Floats:
    """(gram + diag(ridge))⁻¹ in float32, worked out in `precision`. No entry is negative."""
    if not len(gram):
        return gram
    matrix: Floats = gram.astype(precision).T
    matrix[np.diag_indices_from(matrix)] += ridge
    norm = float(matrix.sum(axis=0).max())
    potrf, pocon, potri = get_lapack_funcs(("potrf", "pocon", "potri"), [matrix])
    factor, failed = potrf(matrix, overwrite_a=True)
    if not failed:
        # Rounding can leave a singular matrix with positive pivots, and a meaningless inverse.
        failed = pocon(factor, norm)[0] < np.finfo(precision).eps
    if not failed:
        inverse, failed = potri(factor, overwrite_c=True)
    if failed:
        raise BlendrecError(
            f"EASE cannot be solved with a `ridge` of {np.mean(ridge):g}, as some items' users are "
            "too alike. Raise it, or leave it unset."
        )
    upper = inverse.astype(np.float32, copy=False)
    return np.ascontiguousarray(upper + np.triu(upper, 1).T)


@kernel
def _add_cross(low: int, high: int, left: tuple, right: tuple, out: Floats) -> None:
    (starts, columns, values), (other_starts, other_columns, other_values) = left, right
    for row in range(len(starts) - 1):
        first, last = np.uint64(other_starts[row]), np.uint64(other_starts[row + 1])
        for entry in range(starts[row], starts[row + 1]):
            if low <= columns[entry] < high:
                line, value = out[columns[entry]], values[entry]
                for other in range(first, last):
                    line[np.uint32(other_columns[other])] += value * other_values[other]


def sparse_cross(left: Rows, right: Rows) -> Floats:
    """`left.T @ right` as a dense float32 matrix."""
    out = np.zeros((left.width, right.width), np.float32)
    sides = [(own.starts, own.columns, own.values) for own in (left, right)]
    parallel.run(lambda a, b: _add_cross(a, b, *sides, out), parallel.blocks(left.width, 128))
    return out


@kernel
def _sparse_product(
    starts: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats
) -> None:
    width = dense.shape[1]
    for row in range(len(out)):
        for at in range(0, width, LANES):
            total, other = splat(0), splat(0)  # Two sums in turn, so that neither waits.
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                term = values[entry] * load(dense, columns[entry] * width + at)
                total, other = other + term, total
            store(out, row * width + at, total + other)


def sparse_product(rows: Rows, dense: Floats) -> Floats:
    """`rows @ dense`, in float32."""
    width = dense.shape[1]
    if width % LANES:
        table = aligned_zeros(len(dense), width)
        table[:, :width] = dense
    else:
        table = np.require(dense, np.float32, ["C", "W"])
    out = np.empty((len(rows), table.shape[1]), np.float32)
    parallel.run(
        lambda a, b: _sparse_product(rows.starts[a:], rows.columns, rows.values, table, out[a:b]),
        parallel.balanced(rows.starts),
    )
    return np.ascontiguousarray(out[:, :width])

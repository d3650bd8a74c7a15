"""Linear algebra that several models share."""

from typing import Any

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import summing_kernel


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


def centred_directions(matrix: Any, rank: int, passes: int = 3) -> Floats:
    """The leading right singular vectors, as columns, of a sparse matrix less its column means.

    This is randomised subspace iteration, so the time is linear in the entries. It may return
    fewer than `rank` columns, if the matrix has no more.
    """
    means = np.asarray(matrix.mean(axis=0), np.float32)
    width = min(rank + 16, *matrix.shape)
    right = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(passes):
        left = _orthonormal(sparse_product(matrix, right) - means @ right)
        right = _orthonormal(sparse_product(matrix.T, left) - np.outer(means, left.sum(axis=0)))
    _, rotation = principal_axes(sparse_product(matrix, right) - means @ right, rank)
    return parallel.matmul(right, rotation.astype(np.float32))


def sparse_product(matrix: Any, dense: Floats) -> Floats:
    """`matrix @ dense` for a SciPy sparse matrix, by blocks of the dense one's columns."""
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def work(start: int, stop: int) -> None:
        out[:, start:stop] = matrix @ dense[:, start:stop]

    parallel.run(work, parallel.blocks(dense.shape[1], 48))
    return out

"""The `similarity` stage: how alike any two users, or any two items, are."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.data.moments import user_moments
from blendrec.kernels.sparse import Rows, group
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.memory import memory_limit
from blendrec.stages.base import Stage, StageParams
from blendrec.stages.similarity import kernels
from blendrec.storage import store

SideName = Literal["user", "item"]
Measure = Literal["cosine", "pcc", "sigra"]
Weighting = Literal["none", "normal", "significance", "sigmoid"]
Norms = Literal["all", "corated"]

SMALL_MATRIX_BYTES = 2**25  # Up to this, a matrix is always built, and each model saves a copy.
LARGE_MATRIX_BYTES = 2**29  # Above this, or a quarter of the memory, it is never built.
CORATINGS_PER_CELL = 2  # Between the two, it is built if computing costs more than reading.


def _matrix_limit() -> float:
    return min(LARGE_MATRIX_BYTES, memory_limit() / 4)


def _sparse(rows: Rows) -> kernels.Sparse:
    return rows.starts, rows.columns, rows.values


class SimilarityParams(StageParams):
    stage: ClassVar = "similarity"
    needed_to_score: ClassVar = False

    side: SideName
    measure: Measure
    weighting: Weighting
    norms: Norms = "all"
    beta: int = 1

    def oriented(self, ratings: Ratings) -> Ratings:
        """The ratings with the compared side as their users."""
        return ratings if self.side == "user" else ratings.transposed()

    def cost(self, shape: Shape) -> Cost:
        rows, columns = shape[:2] if self.side == "user" else shape[1::-1]
        matrix = 4 * rows**2 if 4 * rows**2 <= _matrix_limit() else 0
        # Skewed activity makes many more co-ratings than even activity would.
        coratings = shape.ratings * min(rows, 100 * shape.ratings / max(columns, 1))
        return Cost(matrix + 64 * shape.ratings + 256 * rows, 5 + 1e-8 * coratings)


def _comparable(params: SimilarityParams, ratings: Ratings, low: float, high: float) -> Ratings:
    """The values that the kernel compares: positive for SiGra, else in rows of unit length."""
    values, rows = ratings.values.astype(np.float64), ratings.users
    if params.measure == "sigra":
        values = values.clip(low, high)
        if low <= 0:  # Its ratios need positive ratings, so such a scale is mapped to 1–5.
            values = 1 + 4 * (values - low) / (high - low or 1)
    else:
        if params.measure == "pcc":
            values -= user_moments(ratings)[0][rows]
        lengths = np.sqrt(np.bincount(rows, values**2))
        values /= np.where(lengths > 0, lengths, 1)[rows]
    return replace(ratings, values=values.astype(np.float32))


@dataclass(frozen=True)
class Similarity(Stage):
    """Similarities, from a matrix or computed a row at a time; both give the same numbers.

    A row's similarity to itself is 0, so that it is never its own neighbour.
    """

    Params: ClassVar = SimilarityParams

    params: SimilarityParams
    rows: Rows
    columns: Rows
    sizes: Ints
    low: float
    high: float
    square: bool = True
    matrix: Floats | None = None
    borrowed: Floats | None = field(default=None, metadata=store.NOT_STORED)

    @classmethod
    def build(cls, params: SimilarityParams, train: Ratings) -> Self:
        ratings = _comparable(params, params.oriented(train), *train.limits)
        rows, columns = ratings.by_user, ratings.by_item
        lazy = cls(params, rows, columns, rows.counts, *train.limits)
        cells, coratings = len(rows) ** 2, (columns.counts**2).sum()
        pays = 4 * cells <= SMALL_MATRIX_BYTES or coratings >= CORATINGS_PER_CELL * cells
        return replace(lazy, matrix=lazy.dense()) if pays and 4 * cells <= _matrix_limit() else lazy

    def lend(self) -> Self:
        """This, for a model to keep: saving it leaves out a large matrix."""
        if self.matrix is None or self.matrix.nbytes <= SMALL_MATRIX_BYTES:
            return self
        return replace(self, matrix=None, borrowed=self.matrix)

    def of_new_rows(self, ratings: Ratings) -> Self:
        """The similarities of other rows, given as users, to the same possible neighbours."""
        rows = _comparable(self.params, ratings, self.low, self.high).by_user
        return replace(self, rows=rows, square=False, matrix=None, borrowed=None)

    def dense(self) -> Floats:
        """The whole matrix, as a new array."""
        if self._at_hand.size:
            return self._at_hand.copy()
        measure, count = self._measure, len(self.sizes)
        matrix = np.zeros((len(self.rows), count), np.float32)
        parallel.run(
            lambda a, b: kernels.fill(measure, a, b, *kernels.scratch(count), matrix),
            parallel.blocks(len(matrix), 256),
        )
        return matrix

    def votes(self, voters: Rows, k: int, rows: Ints, columns: Ints) -> Floats:
        """Σ s·value and Σ s for each pair, over its row's k nearest in `voters[column]`."""
        measure, matrix, count = self._measure, self._at_hand, len(self.sizes)
        order = group(rows, len(self.rows))[1]
        rows, columns = (np.asarray(side, np.int32)[order] for side in (rows, columns))
        out = np.empty((len(order), 2), np.float32)

        def work(a: int, b: int) -> None:
            space = *kernels.scratch(count), np.zeros((2, count), np.float32)
            sums = np.empty((b - a, 2), np.float32)
            kernels.votes(
                measure, matrix, _sparse(voters), k, rows[a:b], columns[a:b], *space, sums
            )
            out[order[a:b]] = sums

        parallel.run(work, parallel.blocks(len(order), max(4096, len(order) // 128)))
        return out

    @property
    def _at_hand(self) -> Floats:
        held = self.borrowed if self.matrix is None else self.matrix
        return np.empty((0, 0), np.float32) if held is None else held

    @property
    def _measure(self) -> kernels.Measure:
        params = self.params
        cosine = kernels.COSINE if params.norms == "all" else kernels.CORATED_COSINE
        return kernels.Measure(
            _sparse(self.rows),
            _sparse(self.columns),
            self.sizes,
            kernels.SIGRA if params.measure == "sigra" else cosine,
            kernels.WEIGHTINGS.index(params.weighting),
            float(params.beta),
            self.square,
        )

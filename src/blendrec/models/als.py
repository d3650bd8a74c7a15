"""Alternating least squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import inline, summing_kernel
from blendrec.kernels.lanes import LANES, aligned_zeros, load, padded, splat, store
from blendrec.kernels.sparse import Rows
from blendrec.models.base import Context
from blendrec.models.shared.factors import Embeddings, EpochModel, EpochParams, singular_embeddings
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape

CHUNK = 128  # Ratings gathered at once: few enough to stay in the first-level cache.
START_PASSES = 2  # A rough SVD will do, since the epochs refine it.
NOISE_SHARE = 0.6  # The default λ, as a share of `_noise_level`.
PER_RATING = 0.1  # The default λ if it is counted per rating.


class ALSParams(EpochParams):
    regularisation: float | None = Field(
        None, gt=0, description="λ, on the normalised ratings; null sets it from their number."
    )
    per_rating: bool = Field(False, description="Count a row's λ once for each of its ratings.")
    bias_regularisation: float | None = Field(
        3.0, gt=0, description="The biases' own λ, counted once; null treats them as factors."
    )

    def cost(self, shape: Shape) -> Cost:
        width, rows = self.rank + 16, shape.users + shape.items
        work = self.most_epochs() * width**2 * (shape.ratings + rows * width)
        return Cost(96 * shape.ratings + 24 * rows * width + 256 * width**2, 10 + 5e-10 * work)


@inline
def _add_gram(block: Floats, count: int, first: int, gram: Floats, fresh: bool) -> None:
    """Add the upper triangle of blockᵀ·block from row `first`, in tiles that stay in registers."""
    width = len(gram)
    for top in range(first // 8 * 8, width, 8):
        for left in range(top // LANES * LANES, width, LANES):
            a = b = c = d = e = f = g = h = splat(0)
            for entry in range(count):
                x, line = block[entry, top:], load(block, entry * width + left)
                a, b, c, d = a + x[0] * line, b + x[1] * line, c + x[2] * line, d + x[3] * line
                e, f, g, h = e + x[4] * line, f + x[5] * line, g + x[6] * line, h + x[7] * line
            at = top * width + left
            for sums in a, b, c, d, e, f, g, h:
                store(gram, at, sums if fresh else sums + load(gram, at))
                at += width


@inline
def _ridge(gram: Floats, first: int, penalties: Floats, out: Floats) -> np.float32:
    """Solve (XᵀX + diag λ) w = Xᵀy into `out` by elimination, and return |Xw − y|².

    `gram[first:, first:]` holds the upper triangle of [X y]ᵀ[X y], and is overwritten.
    """
    width = len(gram)
    size = width - 1 - first
    for j in range(first, width - 1):
        # Only rounding can make a pivot negative. `out` holds the inverses for now.
        inverse = np.float32(1) / (max(gram[j, j], np.float32(0)) + penalties[j - first])
        out[j - first] = inverse
        for left in range(j // LANES * LANES, width, LANES):
            line = inverse * load(gram, j * width + left)
            for i in range(j + 1, left + LANES):
                at = i * width + left
                store(gram, at, load(gram, at) - gram[np.uint64(j), np.uint64(i)] * line)
    squares = gram[-1, -1]
    for j in range(size - 1, -1, -1):
        total, known, row = gram[first + j, -1], out[j + 1 : size], gram[first + j, first + j + 1 :]
        for at in range(len(known)):
            total -= row[at] * known[at]
        out[j] *= total
        squares -= penalties[j] * out[j] * out[j]
    return squares


@summing_kernel
def _solve_rows(
    starts: Ints,
    columns: Ints,
    values: Floats,
    table: Floats,
    first: int,
    factor_penalties: Floats,
    bias_penalties: Floats,
    scratch: Floats,
    out: Floats,
) -> float:
    """Fit each row of `out`, factors and then bias, and return the sum of squared errors.

    A row of `table` ends with its features, from column `first`, and then with minus its bias.
    """
    width = table.shape[1]
    block, gram = scratch[:CHUNK], scratch[CHUNK:]
    penalties = np.empty(out.shape[1], np.float32)
    squares = 0.0
    for row in range(len(out)):
        start, stop = starts[row], starts[row + 1]
        for chunk in range(start, stop, CHUNK):
            others, targets = columns[chunk:stop][:CHUNK], values[chunk:stop]
            for left in range(0, width, LANES):
                for entry in range(len(others)):
                    store(block, entry * width + left, load(table, others[entry] * width + left))
            for entry in range(len(others)):
                block[entry, -1] += targets[entry]
            _add_gram(block, len(others), first, gram, chunk == start)
        if start < stop:
            penalties[:] = factor_penalties[row]
            penalties[-1] = bias_penalties[row]
            squares += _ridge(gram, first, penalties, out[row])
    return squares


def solve(params: ALSParams, rows: Rows, fixed: Embeddings) -> tuple[Embeddings, float]:
    """The best factors for `rows` given the other side's, and their sum of squared errors."""
    used = params.rank + (2 if params.biases else 1)
    width = padded(used)
    first = width - used  # Padding in front leaves the least of the triangle to compute.
    table = aligned_zeros(len(fixed.bias), width)
    table[:, -2] = 1  # The bias's feature; without biases, a factor replaces it.
    table[:, first : first + params.rank] = fixed.factors
    table[:, -1] = -fixed.bias
    weights = rows.counts if params.per_rating else np.ones(len(rows))
    factor = np.float32(params.regularisation) * weights.astype(np.float32)
    own = params.bias_regularisation
    bias = factor if own is None else np.full_like(factor, own)
    out = np.zeros((len(rows), params.rank + 1), np.float32)

    def work(a: int, b: int) -> float:
        sparse = rows.starts[a : b + 1], rows.columns, rows.values
        scratch = aligned_zeros(CHUNK + width, width)
        return _solve_rows(*sparse, table, first, factor[a:b], bias[a:b], scratch, out[a:b])

    squares = sum(parallel.run(work, parallel.balanced(rows.starts)))
    return Embeddings(out[:, :-1].copy(), out[:, -1].copy()), squares


def _noise_level(ratings: Ratings) -> float:
    """About the largest singular value that unit noise in the rated cells would have.

    A λ removes the directions whose singular value is below it.
    """
    counts = np.bincount(ratings.users), np.bincount(ratings.items)
    return float(sum(np.sqrt(side @ side / len(ratings)) for side in counts))


@dataclass(frozen=True)
class ALS(EpochModel):
    """Minimises Σ (z_ui − p_u·q_i − b_u − b_i)² + penalties, for one side at a time."""

    Params: ClassVar = ALSParams
    remedy: ClassVar = "Raise `regularisation`, and do not use `normalise: none`."

    params: ALSParams

    @classmethod
    def fit(cls, params: EpochParams, train: Ratings, context: Context) -> Self:
        assert isinstance(params, ALSParams)
        if params.regularisation is None:
            chosen = PER_RATING if params.per_rating else NOISE_SHARE * _noise_level(train)
            params = params.model_copy(update={"regularisation": chosen})
        return super().fit(params, train, context)

    @staticmethod
    def passes(
        params: ALSParams, ratings: Ratings
    ) -> Iterator[tuple[Embeddings, Embeddings, float]]:
        _, items = singular_embeddings(ratings, params.rank, START_PASSES)
        while True:
            users, _ = solve(params, ratings.by_user, items)
            items, squares = solve(params, ratings.by_item, users)
            yield users, items, squares

    def new_user(self, history: Ratings) -> Embeddings:
        return solve(self.params, history.by_user, self.items)[0]

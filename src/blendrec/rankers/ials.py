"""Implicit alternating least squares (Hu, Koren and Volinsky, 2008)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.data.histories import Histories
from blendrec.kernels import inline, kernel
from blendrec.kernels.lanes import LANES, load, padded, splat, store, total
from blendrec.kernels.linalg import pair_dots
from blendrec.kernels.products import best_of_dense
from blendrec.kernels.shortlists import Barred, values_at
from blendrec.kernels.sparse import Rows, places_of
from blendrec.rankers.base import Ranker, RankerParams, once_per_question
from blendrec.runtime.cost import Cost, Shape

FIT_STEPS, SERVE_STEPS = 2, 5  # Of conjugate gradients.
SEARCHED = 20_000  # Proposals come from this many items: those with the longest factors.
USERS_AT_ONCE = 128


class ImplicitParams(RankerParams):
    rank: int = Field(64, ge=1, description="The number of factors.")
    iterations: int = Field(8, ge=1)
    alpha: float = Field(10.0, ge=0, description="An event's confidence, above that of no event.")
    regularisation: float = Field(30.0, gt=0)
    seed: int = Field(0, ge=0)

    def cost(self, shape: Shape) -> Cost:
        rows = shape.users + shape.items
        work = self.iterations * self.rank * (20 * shape.ratings + self.rank * rows)
        return Cost(16 * self.rank * rows, 5e-10 * work).plus(Cost.linear(shape))


@inline
def _dot(left: Floats, at: int, right: Floats) -> float:
    """Of `right` and as many of `left`'s values from `at` on."""
    sums = splat(0)
    for k in range(0, len(right), LANES):
        sums += load(left, at + k) * load(right, k)
    return total(sums)


@inline
def _add(factor: float, source: Floats, at: int, out: Floats) -> None:
    for k in range(0, len(out), LANES):
        store(out, k, load(out, k) + factor * load(source, at + k))


@kernel
def _solve(rows: tuple, others: Floats, steps: int, out: Floats) -> None:
    """(I + Σ c·yyᵀ)x = Σ (1 + c)·y for each row's confidences c, from the x that `out` holds.

    The rank is a multiple of LANES.
    """
    starts, columns, confidences = rows
    rank = others.shape[1]
    residual, direction = np.empty(rank, np.float32), np.empty(rank, np.float32)
    product = np.empty(rank, np.float32)
    for row in range(len(out)):
        x, entries = out[row], range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
        for k in range(rank):
            residual[k], direction[k] = -x[k], 0
        for entry in entries:
            y, confidence = columns[entry] * rank, confidences[entry]
            _add(confidence * (np.float32(1) - _dot(others, y, x)) + 1, others, y, residual)
        size = np.float32(np.inf)
        for _ in range(steps):
            before, size = size, _dot(residual, 0, residual)
            if size < 1e-12:
                break
            carried = size / before
            for k in range(rank):
                direction[k] = product[k] = residual[k] + carried * direction[k]
            for entry in entries:
                y = columns[entry] * rank
                _add(confidences[entry] * _dot(others, y, direction), others, y, product)
            stride = size / _dot(direction, 0, product)
            _add(stride, direction, 0, x)
            _add(-stride, product, 0, residual)


def solve(rows: Rows, others: Floats, steps: int, start: Floats) -> Floats:
    def work(a: int, b: int) -> None:
        _solve((rows.starts[a:], rows.columns, rows.values), others, steps, start[a:b])

    parallel.run(work, parallel.balanced(rows.starts))
    return start


def _whitened(factors: Floats, regularisation: float) -> tuple[Floats, Floats]:
    """Y·L⁻ᵀ and L, where LLᵀ = YᵀY + regularisation·I. Then a row's system has no dense part."""
    gram = parallel.cross(factors, factors) + regularisation * np.eye(factors.shape[1])
    root = np.linalg.cholesky(gram)
    white = parallel.matmul(factors, np.linalg.inv(root).T.astype(np.float32))
    return white, root.astype(np.float32)


def _confidences(histories: Histories, alpha: float, usual_weight: float) -> Rows:
    """They grow with the logarithm of a pair's total weight."""
    totals = values_at(histories.events, histories.pattern)
    return histories.pattern.with_values(alpha * np.log2(1 + totals / np.float32(usual_weight)))


@dataclass(frozen=True)
class ImplicitALS(Ranker):
    """It minimises Σ (1 + c_ui)(p_ui − x_u·y_i)² over all pairs, with p = 1 and c > 0 at events."""

    Params: ClassVar = ImplicitParams

    factors: Floats  # The items', whitened.
    alpha: float
    usual_weight: float

    @classmethod
    def fit(cls, params: ImplicitParams, train: Histories, features: Rows | None) -> Self:
        usual_weight = float(np.median(values_at(train.events, train.pattern)))
        by_user = _confidences(train, params.alpha, usual_weight)
        rng, sides = np.random.default_rng(params.seed), (by_user, by_user.transposed())
        known = rng.standard_normal((train.n_items, params.rank), np.float32)
        known *= (train.item_counts > 0)[:, None]
        known = np.pad(known, ((0, 0), (0, padded(params.rank) - params.rank)))
        wanted = np.zeros((len(train), known.shape[1]), np.float32)
        for rows in sides * params.iterations:
            white, root = _whitened(known, params.regularisation)
            solved = solve(rows, white, FIT_STEPS, parallel.matmul(wanted, root))
            known, wanted = parallel.matmul(solved, np.linalg.inv(root)), known
        return cls(_whitened(known, params.regularisation)[0], params.alpha, usual_weight)

    @once_per_question
    def _users(self, asked: Histories) -> Floats:
        rows = _confidences(asked, self.alpha, self.usual_weight)
        start = np.zeros((len(asked), self.factors.shape[1]), np.float32)
        return solve(rows, self.factors, SERVE_STEPS, start)

    @cached_property
    def _searched(self) -> tuple[Ints, Ints, Floats]:
        """The items, each item's place among them, and their factors."""
        items = np.argsort(-np.square(self.factors).sum(1), kind="stable")[:SEARCHED].astype("i4")
        return items, places_of(items, len(self.factors)), self.factors[items]

    def propose(self, asked: Histories, barred: Barred, length: int) -> Rows:
        (items, places, factors), users = self._searched, self._users(asked)

        def best(a: int, b: int) -> Rows:
            # A single request runs with BLAS as the caller has set it, so it does without.
            scores = (
                users[a:b] @ factors.T if len(users) > 1 else np.einsum("uk,ik->ui", users, factors)
            )
            own = barred.own.take(np.arange(a, b))
            own = own.where(places[own.columns] >= 0)
            scores[own.owners(), places[own.columns]] = 0
            if barred.passing is not None:
                scores *= barred.passing[items]
            return best_of_dense(scores, length)

        parts = parallel.run(best, parallel.blocks(len(users), USERS_AT_ONCE))
        found = Rows.stacked(parts or [Rows.empty(0, len(items))])
        return replace(found, columns=items[found.columns], width=len(self.factors))

    def score(self, asked: Histories, items: Rows) -> Floats:
        return pair_dots(self._users(asked), self.factors, items.owners(), items.columns)

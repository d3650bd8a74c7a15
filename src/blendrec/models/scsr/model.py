"""Nearest neighbours whose user and item similarities have reinforced each other."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.kernels.sparse import Rows
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.knn import KNN, KNNParams, Neighbourhood
from blendrec.models.scsr.reinforce import BLOCK, reinforce, sample
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.progress import Progress


class SCSRParams(KNNParams):
    """The settings of `knn` choose the starting similarities, and the final prediction."""

    axis: Literal["both"] = "both"
    k: PositiveInt | Literal["all"] = Field("all", description="Neighbours per prediction.")
    samples: PositiveInt | Literal["all"] = Field(
        15, description="Ratings drawn per user or item and iteration; `all` is the exact CSR."
    )
    iterations: int = Field(15, ge=1)
    alpha: float = Field(0.5, gt=0, le=1, description="The share of each update that is new.")
    epsilon: float = Field(0.1, ge=0, description="Stop when both matrices change by less.")
    seed: int = Field(0, ge=0, lt=2**63)

    def cost(self, shape: Shape) -> Cost:
        start, rows = super().cost(shape), shape.users + shape.items
        drawn = shape.ratings if self.samples == "all" else min(shape.ratings, self.samples * rows)
        matrices = 4 * (shape.users**2 + shape.items**2 + min(shape.users, shape.items) ** 2)
        tables = 16 * BLOCK * drawn * parallel.thread_count()  # At worst, a cell per rating.
        work = self.iterations * (rows * drawn + matrices)
        return Cost(start.bytes + matrices + tables, start.seconds + 1e-8 * work)


def reinforce_both(
    params: SCSRParams, train: Ratings, users: Floats, items: Floats, progress: Progress
) -> None:
    """Run the iterations on the two similarity matrices, in place."""
    low, high = train.limits
    scaled = replace(train, values=(train.values - low) / np.float32(high - low or 1))
    scaled = scaled.take(np.argsort(scaled.values, kind="stable"))
    # Both updates read the matrices from before the iteration, so the smaller one is copied.
    sides = [(scaled.by_user, users), (scaled.by_item, items)]
    (few, small), (many, large) = sorted(sides, key=lambda side: len(side[1]))
    for matrix in small, large:
        np.fill_diagonal(matrix, 1)

    def drawn(rows: Rows, draw: int) -> Rows:
        if params.samples == "all":
            return rows
        return sample(rows, min(params.samples, rows.width), params.seed, draw)

    before = np.empty_like(small)
    for step in progress.steps(params.iterations):
        before[:] = small
        changes = (
            reinforce(drawn(few, 2 * step), small, large, params.alpha),
            reinforce(drawn(many, 2 * step + 1), large, before, params.alpha),
        )
        if max(changes) < params.epsilon:
            break
    for matrix in small, large:
        np.fill_diagonal(matrix, 0)


def _with_matrix(side: Neighbourhood, matrix: Floats) -> Neighbourhood:
    return replace(side, similarity=replace(side.similarity, matrix=matrix, borrowed=None))


@dataclass(frozen=True)
class SCSR(Model):
    """Stochastic comprehensive similarity reinforcement; `reinforce` has the update."""

    Params: ClassVar = SCSRParams

    neighbours: KNN

    @classmethod
    def fit(cls, params: SCSRParams, train: Ratings, context: Context) -> Self:
        settings = KNNParams(**params.model_dump(include=set(KNNParams.model_fields)))
        start = KNN.fit(settings, train, context)
        assert start.user and start.item
        users, items = start.user.similarity.dense(), start.item.similarity.dense()
        reinforce_both(params, train, users, items, context.progress)
        return cls(KNN(settings, _with_matrix(start.user, users), _with_matrix(start.item, items)))

    def score(self, pairs: Pairs) -> Floats:
        return self.neighbours.score(pairs)

"""The paper's Bayesian factorization machines, sampled by the myFM library."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field
lazy import myfm
lazy from scipy import sparse

from blendrec.arrays import Floats
from blendrec.kernels.linalg import pair_dots
from blendrec.kernels.normal import chances_above
from blendrec.kernels.sparse import Rows
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.shared.ordinal import BayesianParams, expectation
from blendrec.models.shared.windows import Posterior, Windows
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape

BURN_IN = 5  # As in myFM's own predictions.
WINDOW = 4  # Sweeps. Longer windows cost accuracy, and beside myFM's sweeps these cost little time.


class MyFMParams(BayesianParams):
    rank: int = Field(50, ge=1, description="Factors per feature.")
    iterations: int = Field(500, ge=2, description="Sweeps, burn-in included.")
    seed: int = Field(42, ge=0, lt=2**31)

    def cost(self, shape: Shape) -> Cost:
        rows, blocks = shape.users + shape.items, len(self.implicit)
        memory = (240 + 100 * blocks) * shape.ratings + 200 * rows * (self.rank + 8)
        work = self.iterations * (self.rank + 8) * (2 + blocks) * (shape.ratings + rows)
        return Cost(memory, 10 + 3e-8 * work)


def feature_block(rows: Rows, implicit: bool) -> Any:
    """A row per user: its one-hot id and, if implicit, 1/√n on each of the n items it rated."""
    parts = [sparse.identity(len(rows))]
    if implicit:
        parts.append(rows.matrix(1 / np.sqrt(rows.counts[rows.owners()])))
    return sparse.csr_matrix(sparse.hstack(parts))


def collapse(sample: Any, blocks: list[Any], counts: list[Any]) -> tuple[list[Floats], float]:
    """A sample as two tables of factors and a bias, and an intercept: z = w + b_u + b_i + p_u·q_i.

    Interactions inside a block depend on one row, so they join its bias. Columns are centred,
    since their means drift without changing z, which would pass for posterior variance.
    """
    edge = [blocks[0].shape[1]]
    factors, biases = [], []
    for block, w, v in zip(blocks, np.split(sample.w, edge), np.split(sample.V, edge), strict=True):
        factors.append(block @ v)
        within = np.square(factors[-1]).sum(axis=1) - block.power(2) @ np.square(v).sum(axis=1)
        biases.append(block @ w + within / 2)
    means = [np.average(*own) for own in zip(factors, (0, 0), counts, strict=True)]
    tables, intercept = [], sample.w0 + means[0] @ means[1]
    for side in 0, 1:
        centred = factors[side] - means[side]
        bias = biases[side] + centred @ means[1 - side]
        level = np.average(bias, weights=counts[side])
        tables.append(np.column_stack([centred, bias - level]).astype(np.float32))
        intercept += level
    return tables, float(intercept)


def run_library(
    params: MyFMParams, train: Ratings, blocks: list[Any], visit: Callable[[Any], None]
) -> None:
    """Call `visit` with each sweep's sample. A gaussian model fits standardised ratings."""

    def callback(step: int, sample: Any, *_: Any) -> tuple[bool, None]:
        visit(sample)
        return False, None

    levels = params.levels(train)
    kind = myfm.MyFMRegressor
    targets: Floats = (train.values - train.mean) / train.spread
    if len(levels):
        kind, targets = myfm.MyFMOrderedProbit, np.searchsorted(levels, train.values)
    relations = list(map(myfm.RelationBlock, (train.users, train.items), blocks, strict=True))
    with redirect_stderr(io.StringIO()):  # Its progress bar has no switch.
        kind(rank=params.rank, random_seed=params.seed).fit(
            None, targets, relations, n_iter=params.iterations, n_kept_samples=1, callback=callback
        )


@dataclass(frozen=True)
class MyFM(Model):
    """z = w₀ + Σ w_j x_j + Σ_{j<k} ⟨v_j, v_k⟩ x_j x_k, for x = (user, item, implicit features).

    z is the standardised rating, or for probit a latent value that cutpoints turn into a level.
    """

    Params: ClassVar = MyFMParams

    users: Posterior
    items: Posterior
    intercept: float
    centre: float
    unit: float
    levels: Floats  # These two are empty if gaussian.
    cuts: Floats

    @classmethod
    def fit(cls, params: MyFMParams, train: Ratings, context: Context) -> Self:
        sides = {"user": train.by_user, "item": train.by_item}
        blocks = [feature_block(rows, side in params.implicit) for side, rows in sides.items()]
        counts = [rows.counts for rows in sides.values()]
        burn_in = min(BURN_IN, params.iterations // 2)
        steps, samples = context.progress.steps(params.iterations), params.iterations - burn_in
        windows = None
        shared: list[Floats] = []  # Each sample's intercept and cutpoints.

        def visit(sample: Any) -> None:
            nonlocal windows
            tables, intercept = collapse(sample, blocks, counts)
            if windows:
                windows.add_sample(*tables)
                shared.append(np.append(intercept, sample.cutpoints))
            if next(steps, params.iterations) == burn_in:
                windows = Windows(tables, counts, params.rank, samples, WINDOW)

        next(steps)  # Starts the clock; from here on, `steps` yields the number of sweeps done.
        run_library(params, train, blocks, visit)
        assert windows
        users, items = windows.summarise(params.rank + 1)
        means, levels = np.mean(shared, axis=0).astype(np.float32), params.levels(train)
        return cls(users, items, float(means[0]), train.mean, train.spread, levels, means[1:])

    def score(self, pairs: Pairs) -> Floats:
        users, items = pairs.users, pairs.items
        mean = pair_dots(self.users.factors, self.items.factors, users, items)
        mean += self.users.terms[users, 0] + self.items.terms[items, 0] + np.float32(self.intercept)
        if not len(self.levels):
            return self.centre + self.unit * mean
        spread = np.sqrt(1 + self.users.variance[users] + self.items.variance[items])
        return expectation(self.levels, chances_above(mean, spread, self.cuts[:, None]))

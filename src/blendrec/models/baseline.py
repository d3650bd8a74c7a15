"""The global mean and regularised biases."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.ratings import Ratings


class BaselineParams(Params):
    biases: bool = Field(True, description="False predicts the global mean.")
    user_shrinkage: float = Field(5.0, gt=0, description="Ratings at which a bias is halved.")
    item_shrinkage: float = Field(3.0, gt=0, description="The same for items.")
    iterations: int = Field(10, ge=1)


@kernel
def _biases(
    keys: Ints, counts: Floats, partners: Ints, partner_biases: Floats, centred: Floats
) -> Floats:
    """One side's biases given the other's; `counts` include the shrinkage."""
    sums = np.zeros(len(counts))
    for at in range(len(keys)):
        sums[np.uint32(keys[at])] += centred[at] - partner_biases[np.uint32(partners[at])]
    for key in range(len(sums)):
        sums[key] /= counts[key]
    return sums.astype(np.float32)


@dataclass(frozen=True)
class Baseline(Model):
    """r̂ = μ + b_u + b_i, minimising Σ (r − r̂)² + λ_u Σ b_u² + λ_i Σ b_i² by alternation."""

    Params: ClassVar = BaselineParams
    scores_unrated: ClassVar = True

    params: BaselineParams
    mean: float
    user_bias: Floats
    item_bias: Floats

    @classmethod
    def fit(cls, params: BaselineParams, train: Ratings, context: Context) -> Self:
        centred = train.values - np.float32(train.mean)
        users, items = np.zeros(train.n_users, np.float32), np.zeros(train.n_items, np.float32)
        user_counts = train.user_counts + params.user_shrinkage
        item_counts = train.item_counts + params.item_shrinkage
        for _ in context.progress.steps(params.iterations if params.biases else 0):
            items = _biases(train.items, item_counts, train.users, users, centred)
            users = _biases(train.users, user_counts, train.items, items, centred)
        return cls(params, train.mean, users, items)

    def score(self, pairs: Pairs) -> Floats:
        return self.mean + self.user_bias[pairs.users] + self.item_bias[pairs.items]

    def fold_in(self, history: Ratings, context: Context) -> Self:
        rest = history.values - self.mean - self.item_bias[history.items]
        bias = rest.sum(keepdims=True) / np.float32(len(rest) + self.params.user_shrinkage)
        return replace(self, user_bias=bias * self.params.biases)

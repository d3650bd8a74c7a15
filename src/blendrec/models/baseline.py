"""The global mean and regularised biases."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.ratings import Ratings


class BaselineParams(Params):
    biases: bool = Field(True, description="False predicts the global mean.")
    user_shrinkage: float = Field(5.0, gt=0, description="Ratings at which a bias is halved.")
    item_shrinkage: float = Field(3.0, gt=0, description="The same for items.")
    iterations: int = Field(10, ge=1)


def _shrunk_means(keys: np.ndarray, values: Floats, count: int, shrinkage: float) -> Floats:
    means = np.bincount(keys, values, count) / (np.bincount(keys, minlength=count) + shrinkage)
    return means.astype(np.float32)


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
        for _ in context.progress.steps(params.iterations if params.biases else 0):
            rest = centred - users[train.users]
            items = _shrunk_means(train.items, rest, train.n_items, params.item_shrinkage)
            rest = centred - items[train.items]
            users = _shrunk_means(train.users, rest, train.n_users, params.user_shrinkage)
        return cls(params, train.mean, users, items)

    def score(self, pairs: Pairs) -> Floats:
        return self.mean + self.user_bias[pairs.users] + self.item_bias[pairs.items]

    def fold_in(self, history: Ratings, context: Context) -> Self:
        rest = history.values - self.mean - self.item_bias[history.items]
        bias = _shrunk_means(history.users, rest, 1, self.params.user_shrinkage)
        return replace(self, user_bias=bias * self.params.biases)

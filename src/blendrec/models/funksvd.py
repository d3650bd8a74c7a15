"""Matrix factorization by stochastic gradient descent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats, Ints
from blendrec.kernels import summing_kernel
from blendrec.models.shared.factors import Embeddings, EpochModel, EpochParams
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape


class FunkSVDParams(EpochParams):
    epochs: int = Field(100, ge=1, description="With early stopping, the most to try.")
    early_stopping: bool = True
    learning_rate: float = Field(0.01, gt=0)
    regularisation: float = Field(0.05, ge=0, description="λ per rating, on the normalised scale.")
    start_deviation: float = Field(0.1, gt=0, description="Of the factors' random start.")

    def cost(self, shape: Shape) -> Cost:
        steps = self.most_epochs() * shape.ratings
        factors = 12 * (self.rank + 1) * (shape.users + shape.items)
        return Cost(96 * shape.ratings + factors, 5 + 2e-9 * steps * (self.rank + 30))


@summing_kernel
def _descend(
    rows: tuple[Ints, Ints, Floats],
    user_side: tuple[Floats, Floats],
    item_side: tuple[Floats, Floats],
    rates: Floats,
    penalty: np.float32,
) -> float:
    """One step per rating, in order. Returns the sum of the squared errors met on the way.

    `rates` are those of the user's factors and bias, and then of the item's.
    """
    users, items, values = rows
    (left, user_bias), (right, item_bias) = user_side, item_side
    rank = np.uint64(left.shape[1])
    p_rate, user_rate, q_rate, item_rate = rates[0], rates[1], rates[2], rates[3]
    squares = 0.0
    for at in range(len(values)):
        user, item = np.uint32(users[at]), np.uint32(items[at])
        error = values[at] - user_bias[user] - item_bias[item]
        for factor in range(rank):
            error -= left[user, factor] * right[item, factor]
        for factor in range(rank):
            p, q = left[user, factor], right[item, factor]
            left[user, factor] = p + p_rate * (error * q - penalty * p)
            right[item, factor] = q + q_rate * (error * p - penalty * q)
        user_bias[user] += user_rate * (error - penalty * user_bias[user])
        item_bias[item] += item_rate * (error - penalty * item_bias[item])
        squares += error * error
    return squares


def _epoch(
    params: FunkSVDParams, ratings: Ratings, users: Embeddings, items: Embeddings, both: bool
) -> float:
    """Improve the users in place, and the items too if `both`."""
    bias_rate = params.learning_rate if params.biases else 0
    user_rates = [params.learning_rate, bias_rate]
    rates = np.array(user_rates + (user_rates if both else [0, 0]), np.float32)
    rows = ratings.users, ratings.items, ratings.values
    user_side, item_side = (users.factors, users.bias), (items.factors, items.bias)
    return _descend(rows, user_side, item_side, rates, np.float32(params.regularisation))


@dataclass(frozen=True)
class FunkSVD(EpochModel):
    """Descends (z_ui − p_u·q_i − b_u − b_i)² + λ (|p_u|² + |q_i|² + b_u² + b_i²) for each z_ui."""

    Params: ClassVar = FunkSVDParams
    remedy: ClassVar = "Lower `learning_rate`, and do not use `normalise: none`."

    params: FunkSVDParams

    @staticmethod
    def passes(
        params: FunkSVDParams, ratings: Ratings
    ) -> Iterator[tuple[Embeddings, Embeddings, float]]:
        rng = np.random.default_rng(params.seed)

        def start(keys: Ints, count: int) -> Embeddings:
            factors = params.start_deviation * rng.standard_normal((count, params.rank), np.float32)
            factors[np.bincount(keys, minlength=count) == 0] = 0
            return Embeddings.unbiased(factors)

        users, items = start(ratings.users, ratings.n_users), start(ratings.items, ratings.n_items)
        shuffled = ratings.take(rng.permutation(len(ratings)))
        while True:
            yield users, items, _epoch(params, shuffled, users, items, both=True)

    def new_user(self, history: Ratings) -> Embeddings:
        """The same number of epochs, since stopping early is part of the regularisation."""
        user = Embeddings.unbiased(np.zeros((1, self.params.rank)))
        items = Embeddings(self.items.factors[history.items], self.items.bias[history.items])
        numbered = replace(history, items=np.arange(len(history), dtype=np.int32))
        for _ in range(self.epochs):
            _epoch(self.params, numbered, user, items, both=False)
        return user

"""DeepRec: a deep autoencoder of each user's row of ratings."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, PositiveInt

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.kernels.linalg import pair_dots
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.shared import neural
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
lazy from blendrec.models.deeprec.network import Autoencoder

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


class DeepRecParams(neural.NeuralParams):
    layers: tuple[PositiveInt, ...] = Field(
        (512, 128, 1024), min_length=1, description="The encoder's widths; the decoder mirrors it."
    )
    dropout: float = Field(0.2, ge=0, lt=1, description="Share of the code that is dropped.")
    input_dropout: float = Field(
        0.5, ge=0, lt=1, description="Share of ratings hidden and predicted; 0 reconstructs all."
    )
    offset: float = Field(0.5, description="Added to each input rating, to tell it from a gap.")
    refeeds: int = Field(2, ge=0, description="Dense re-feeding steps after each batch.")
    epochs: int = Field(20, ge=1)
    batch_size: int = Field(128, ge=1, description="Users per step.")
    learning_rate: float = Field(3e-4, gt=0)
    weight_decay: float = Field(3.0, ge=0, description="AdamW's decoupled decay.")

    def widths(self, items: int) -> list[int]:
        return [items, *self.layers, *self.layers[-2::-1], items]

    def cost(self, shape: Shape) -> Cost:
        widths = self.widths(shape.items)
        weights = sum(a * b for a, b in pairwise(widths))
        batch = min(self.batch_size, shape.users)
        floats = 7 * weights + 6 * batch * sum(widths) + 2 * shape.users * self.layers[0]
        passes = self.epochs * (1.5 + self.refeeds) * shape.users
        return Cost(
            bytes=neural.TORCH_BYTES + 4 * floats + 96 * shape.ratings,
            seconds=neural.TORCH_SECONDS + passes * weights * (2e-10 + 4e-9 / batch),
        )


def _selu(values: Floats) -> Floats:
    return SELU_SCALE * np.where(values > 0, values, SELU_ALPHA * np.expm1(values.clip(max=0)))


def _encode(layers: dict[str, Floats], ratings: Ratings, offset: float) -> Floats:
    """Each user's last hidden layer, from standardised ratings."""
    rows = ratings.by_user.matrix(ratings.by_user.values + offset)

    def forward(start: int, stop: int) -> Floats:
        values = rows[start:stop]
        for depth in range(len(layers)):
            layer = layers[str(depth)]
            values = _selu(values @ layer[:-1] + layer[-1])
        return values

    bounds = parallel.blocks(ratings.n_users, parallel.PRODUCT_BLOCK)
    return np.concatenate(parallel.run(forward, bounds))


@dataclass(frozen=True)
class DeepRec(Model):
    """z_u· = f(x_u), where x_u is the user's sparse row and f a stack of untied SELU layers.

    Each batch takes one step on the squared error over rated entries, and then `refeeds` steps on
    ‖f(y) − y‖², where y is the dense output of the step before.
    """

    Params: ClassVar = DeepRecParams

    scale: neural.ResidualScale
    offset: float
    layers: dict[str, Floats]  # All but the last, by depth, with intercepts as a last row.
    user_hidden: Floats
    item_weights: Floats
    item_intercepts: Floats

    @classmethod
    def fit(cls, params: DeepRecParams, train: Ratings, context: Context) -> Self:
        with neural.session(params) as generator:
            data = neural.Training.of(train, params)
            network = Autoencoder(params, data, generator)
            neural.optimise(network, params, data, context.progress, params.weight_decay)
            *inner, last = network.export()
            del network  # Frees the GPU before the next job gets it.
        scale = neural.ResidualScale.of(train)
        layers = {str(depth): layer for depth, layer in enumerate(inner)}
        hidden = _encode(layers, scale.standardise(train), params.offset)
        return cls(scale, params.offset, layers, hidden, last[:-1].T.copy(), last[-1].copy())

    def score(self, pairs: Pairs) -> Floats:
        dots = pair_dots(self.user_hidden, self.item_weights, pairs.users, pairs.items)
        return self.scale.restore(pairs, dots + self.item_intercepts[pairs.items])

    def fold_in(self, history: Ratings, context: Context) -> Self:
        scale = self.scale.fold_in(history)
        hidden = _encode(self.layers, scale.standardise(history), self.offset)
        return replace(self, scale=scale, user_hidden=hidden)

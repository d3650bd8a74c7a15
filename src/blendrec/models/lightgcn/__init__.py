"""LightGCN: embeddings smoothed over the graph of who rated what."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.kernels.linalg import pair_dots
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.shared import neural
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
lazy from blendrec.models.lightgcn.network import GraphNetwork


class LightGCNParams(neural.NeuralParams):
    rank: int = Field(64, ge=1, description="The length of an embedding.")
    layers: int = Field(4, ge=0, description="Rounds of propagation; 0 is plain factorization.")
    regularisation: float = Field(0.9, ge=0, description="Relative to the noise; see LightGCN.")
    epochs: int = Field(100, ge=1, description="Each is one step on all ratings.")
    learning_rate: float = Field(0.05, gt=0)

    def cost(self, shape: Shape) -> Cost:
        nodes = shape.users + shape.items
        products = self.epochs * (3 + 5 * self.layers) * (shape.ratings + 4 * nodes)
        return Cost(
            bytes=neural.TORCH_BYTES + 48 * nodes * self.rank + 160 * shape.ratings,
            seconds=neural.TORCH_SECONDS + 2e-10 * products * (self.rank + 16),
        )


@dataclass(frozen=True)
class LightGCN(Model):
    """z_ui = e_u·e_i, where E = mean(E⁰, A E⁰, …, A^K E⁰) and A_ui = 1 / √(|N_u| |N_i|).

    E⁰ minimises Σ (z − e_u·e_i)² + λ ‖E⁰ / (K + 1)‖². λ is `regularisation` times
    √(ratings per user) + √(ratings per item), about the largest singular value of unit noise.
    """

    Params: ClassVar = LightGCNParams

    scale: neural.ResidualScale
    user_embeddings: Floats
    item_embeddings: Floats

    @classmethod
    def fit(cls, params: LightGCNParams, train: Ratings, context: Context) -> Self:
        with neural.session(params) as generator:
            data = neural.Training.of(train, params)
            network = GraphNetwork(params, data, generator)
            neural.optimise(network, params, data, context.progress)
            final = network.graph.propagate(network.weights[0], params.layers).cpu().numpy()
            del network  # Frees the GPU before the next job gets it.
        return cls(neural.ResidualScale.of(train), *np.split(final, [train.n_users]))

    def score(self, pairs: Pairs) -> Floats:
        dots = pair_dots(self.user_embeddings, self.item_embeddings, pairs.users, pairs.items)
        return self.scale.restore(pairs, dots)

"""The truncated SVD of the normalised matrix, with zeros for the unrated."""

from dataclasses import dataclass
from typing import ClassVar, Self

from pydantic import Field

from blendrec.models.base import Context, Params
from blendrec.models.shared.factors import Embeddings, FactorModel, Normaliser, singular_embeddings
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape


class SVDParams(Params):
    rank: int = Field(5, ge=1, description="Singular values to keep.")
    iterations: int = Field(20, ge=1, description="Rounds of subspace iteration.")

    def cost(self, shape: Shape) -> Cost:
        width, rows = self.rank + 16, shape.users + shape.items
        work = self.iterations * width * (shape.ratings + rows * width)
        return Cost(64 * shape.ratings + 24 * rows * width, 5 + 1e-8 * work)


@dataclass(frozen=True)
class SVD(FactorModel):
    """r̂ = μ_i + σ_i (U Σ Vᵀ)_ui, from the largest singular values of the z-scored items."""

    Params: ClassVar = SVDParams

    @classmethod
    def fit(cls, params: SVDParams, train: Ratings, context: Context) -> Self:
        scale = Normaliser.of(train, "item")
        return cls(scale, *singular_embeddings(scale.apply(train), params.rank, params.iterations))

    def new_user(self, history: Ratings) -> Embeddings:
        return Embeddings.unbiased(history.values[None] @ self.items.factors[history.items])

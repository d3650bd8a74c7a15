"""Predicting a rating from the ratings of the nearest neighbours."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from blendrec.arrays import Floats, Ints
from blendrec.data.moments import user_moments
from blendrec.kernels.sparse import Rows
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.stages.base import StageParams
from blendrec.stages.similarity.stage import (
    Measure,
    Norms,
    SideName,
    Similarity,
    SimilarityParams,
    Weighting,
)

DEFAULT_BETA = {"user": 7, "item": 70, "both": 20}


class KNNParams(Params):
    axis: Literal["user", "item", "both"] = Field("item", description="Who the neighbours are.")
    measure: Measure = "pcc"
    weighting: Weighting = Field(
        "normal", description="Discounts pairs with few co-ratings. SiGra has its own, so `none`."
    )
    beta: PositiveInt | None = Field(
        None, description="Co-ratings for full significance: 7, 70 or 20 by axis, unless given."
    )
    norms: Norms = Field("all", description="Which of a row's ratings its norm covers.")
    k: PositiveInt | Literal["all"] = Field(30, description="Neighbours per prediction.")
    zscore: bool = Field(False, description="Average z-scores instead of deviations.")
    user_weight: float = Field(0.5, ge=0, le=1, description="The users' share, for `both`.")

    @model_validator(mode="before")
    @classmethod
    def _sigra_is_unweighted(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("measure") != "sigra":
            return given
        if given.get("weighting", "none") != "none":
            raise ValueError("sigra has its own weighting: leave `weighting` out")
        return given | {"weighting": "none"}

    def similarities(self) -> dict[SideName, SimilarityParams]:
        """Settings with no effect are left out, so that equal similarities are shared."""
        sides: list[SideName] = ["user", "item"] if self.axis == "both" else [self.axis]
        beta = self.beta or DEFAULT_BETA[self.axis]
        return {
            side: SimilarityParams(
                side=side,
                measure=self.measure,
                weighting=self.weighting,
                norms="all" if self.measure == "sigra" else self.norms,
                beta=beta if self.weighting == "significance" else 1,
            )
            for side in sides
        }

    def stages(self) -> dict[str, StageParams]:
        return {f"{side}_similarity": params for side, params in self.similarities().items()}

    def cost(self, shape: Shape) -> Cost:
        """Scoring may have to compute the similarities, and its votes take about as long."""
        costs = [params.cost(shape) for params in self.similarities().values()]
        return Cost(sum(cost.bytes for cost in costs), 2 * sum(cost.seconds for cost in costs))


@dataclass(frozen=True)
class Neighbourhood:
    """One side's predictor. Its methods take ratings with that side as their users."""

    similarity: Similarity
    means: Floats
    scales: Floats
    voters: Rows  # For each column, the rows that rated it and their scaled deviations.

    @classmethod
    def of(cls, similarity: Similarity, ratings: Ratings, zscore: bool) -> Self:
        means, scales = _standards(ratings, zscore)
        return cls(similarity, means, scales, _voters(ratings, means, scales))

    def predict(self, k: int | str, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        """Clipped predictions, and the sum of the similarities behind each."""
        count = len(self.similarity.sizes)
        k = count if isinstance(k, str) else min(k, count)
        total, mass = self.similarity.votes(self.voters, k, rows, columns).T
        scores = self.means[rows] + self.scales[rows] * total / np.where(mass > 0, mass, 1)
        return scores.clip(self.similarity.low, self.similarity.high), mass

    def for_new_rows(self, ratings: Ratings, zscore: bool) -> Self:
        means, scales = _standards(ratings, zscore)
        if zscore and np.ptp(ratings.values) == 0:
            scales[:] = self.scales[-1]  # The last row is unrated, so it has the overall scale.
        similarity = self.similarity.of_new_rows(ratings)
        return replace(self, similarity=similarity, means=means, scales=scales)

    def for_new_columns(self, ratings: Ratings) -> Self:
        return replace(self, voters=_voters(ratings, self.means, self.scales))


def _standards(ratings: Ratings, zscore: bool) -> tuple[Floats, Floats]:
    means, deviations = (moment.astype(np.float32) for moment in user_moments(ratings))
    return means, deviations if zscore else np.ones_like(means)


def _voters(ratings: Ratings, means: Floats, scales: Floats) -> Rows:
    values = (ratings.values - means[ratings.users]) / scales[ratings.users]
    return replace(ratings, values=values.astype(np.float32)).by_item


@dataclass(frozen=True)
class KNN(Model):
    """r̂_ui = μ_u + Σ s_uv (r_vi − μ_v) / Σ s_uv, over u's k nearest raters of i with s_uv > 0.

    An item model swaps users and items. `both` weights the two by w·Σ s and (1 − w)·Σ s.
    """

    Params: ClassVar = KNNParams

    params: KNNParams
    user: Neighbourhood | None = None
    item: Neighbourhood | None = None

    @classmethod
    def fit(cls, params: KNNParams, train: Ratings, context: Context) -> Self:
        sides = {}
        for side, asked in params.similarities().items():
            similarity = context.stages.get(f"{side}_similarity") or Similarity.build(asked, train)
            sides[side] = Neighbourhood.of(similarity.lend(), asked.oriented(train), params.zscore)
        return cls(params, sides.get("user"), sides.get("item"))

    def score(self, pairs: Pairs) -> Floats:
        sides = (self.user, pairs.users, pairs.items), (self.item, pairs.items, pairs.users)
        found = [side.predict(self.params.k, *keys) for side, *keys in sides if side]
        if len(found) == 1:
            return found[0][0]
        (by_user, user_mass), (by_item, item_mass) = found
        weight = self.params.user_weight
        mass = weight * user_mass + (1 - weight) * item_mass
        share = np.divide(weight * user_mass, mass, out=np.full_like(mass, weight), where=mass > 0)
        return by_item + share * (by_user - by_item)

    def fold_in(self, history: Ratings, context: Context) -> Self | None:
        if not len(history):
            return None
        return replace(
            self,
            user=self.user.for_new_rows(history, self.params.zscore) if self.user else None,
            item=self.item.for_new_columns(history.transposed()) if self.item else None,
        )

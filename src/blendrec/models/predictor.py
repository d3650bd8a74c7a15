"""What every family gets for free: a memory check, clipping, and biases for unrated rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.models.baseline import Baseline, BaselineParams
from blendrec.ratings import Ratings
from blendrec.runtime.memory import require_memory
from blendrec.runtime.registry import saved_class

BLOCK = 1 << 22


def in_blocks(predict: Callable[[Pairs], Mapping[str, Floats]], pairs: Pairs) -> dict[str, Floats]:
    """Predict any number of pairs with bounded working memory."""
    starts = range(0, max(len(pairs), 1), BLOCK)
    parts = [predict(pairs.take(slice(at, at + BLOCK))) for at in starts]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


@dataclass(frozen=True)
class Support:
    """What the training rows say of each user and item, whatever the model."""

    biases: Baseline
    user_counts: Ints
    item_counts: Ints
    low: float
    high: float

    @classmethod
    def of(cls, train: Ratings) -> Self:
        biases, (low, high) = Baseline.fit(BaselineParams(), train, Context()), train.limits
        return cls(biases, train.user_counts, train.item_counts, low, high)

    def unrated(self, pairs: Pairs) -> Mask:
        return (self.user_counts[pairs.users] == 0) | (self.item_counts[pairs.items] == 0)

    def fold_in(self, history: Ratings) -> Self:
        biases = self.biases.fold_in(history, Context())
        return replace(self, biases=biases, user_counts=np.array([len(history)]))


@dataclass(frozen=True)
class Predictor:
    """A fitted model of any family, safe to ask about any pair of indices."""

    family: str
    model: Model
    support: Support
    stage_keys: dict[str, str] = field(default_factory=dict)  # Of the stages that it scores with.

    @classmethod
    def fit(cls, family: str, params: Params, train: Ratings, context: Context) -> Self:
        require_memory(family, params.cost(train.shape).bytes, train.shape)
        model = FAMILIES[family].load().fit(params, train, context)
        given = {name: own for name, own in params.stages().items() if name in context.stages}
        keys = {name: own.key() for name, own in given.items() if own.needed_to_score}
        return cls(family, model, Support.of(train), keys)

    def predict(self, pairs: Pairs) -> dict[str, Floats]:
        """The columns of a prediction file."""
        columns = self.model.describe(pairs)
        scores = np.asarray(columns["prediction"], np.float32)
        if not self.model.scores_unrated:
            scores = np.where(self.support.unrated(pairs), self.support.biases.score(pairs), scores)
        if not np.isfinite(scores).all():
            raise BlendrecError(f"{self.family} diverged: some predictions are not finite.")
        return columns | {
            "prediction": scores.clip(self.support.low, self.support.high),
            "support_user": self.support.user_counts[pairs.users],
            "support_item": self.support.item_counts[pairs.items],
        }

    def fold_in(self, history: Ratings, context: Context) -> Self | None:
        model = self.model.fold_in(history, context)
        if model is None:
            return None
        return replace(self, model=model, support=self.support.fold_in(history))

    @staticmethod
    def stored_types(stored: dict[str, Any]) -> dict[str, type]:
        return {"model": saved_class(FAMILIES, stored["family"], "family")}

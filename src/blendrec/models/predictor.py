"""What every family gets for free: a memory check, clipping, and biases for unrated rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.models.baseline import Baseline, BaselineParams
from blendrec.ratings import Ratings
from blendrec.runtime.memory import require_memory
from blendrec.storage import store
from blendrec.storage.files import PathLike, atomic

BLOCK = 1 << 22


def in_blocks(
    describe: Callable[[Ints, Ints], Mapping[str, Floats]], users: Ints, items: Ints
) -> dict[str, Floats]:
    """Describe any number of pairs with bounded working memory."""
    starts = range(0, max(len(users), 1), BLOCK)
    parts = [describe(users[at : at + BLOCK], items[at : at + BLOCK]) for at in starts]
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
        return cls(
            Baseline.fit(BaselineParams(), train, Context()),
            train.user_counts,
            train.item_counts,
            *train.limits,
        )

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

    @classmethod
    def fit(cls, family: str, params: Params, train: Ratings, context: Context) -> Self:
        require_memory(family, params.cost(train.shape).bytes, train.shape)
        return cls(family, FAMILIES[family].load().fit(params, train, context), Support.of(train))

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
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

    def score(self, pairs: Pairs) -> Floats:
        return self.describe(pairs)["prediction"]

    def fold_in(self, history: Ratings, context: Context) -> Self | None:
        model = self.model.fold_in(history, context)
        if model is None:
            return None
        return replace(self, model=model, support=self.support.fold_in(history))

    def save(self, folder: PathLike) -> None:
        with atomic(folder) as partial:
            store.save(self.model, partial / "model")
            store.save(self.support, partial / "support")

    @classmethod
    def load(cls, family: str, folder: PathLike) -> Self:
        model = store.load(FAMILIES[family].load(), Path(folder, "model"))
        return cls(family, model, store.load(Support, Path(folder, "support")))

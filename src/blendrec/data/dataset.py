"""One split's training data, indexed: all that its models and stages may see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import Ids, pair_keys
from blendrec.data.kinds import Kind, kinds_of
from blendrec.errors import BlendrecError
from blendrec.models import STAGES
from blendrec.models.base import Pairs, StageParams
from blendrec.models.predictor import Predictor, in_blocks
from blendrec.ratings import Known, Ratings
from blendrec.runtime.memory import require_memory

LARGEST_RATING = 1e15  # Models work in float32, where sums of squares must stay finite.
NARROWEST_RANGE = 1e-5  # As a share of the ratings' size: about a hundred float32 steps.


def _check_scale(low: float, high: float) -> None:
    size = max(-low, high)
    if size > LARGEST_RATING or 0 < high - low < size * NARROWEST_RANGE:
        raise BlendrecError(
            f"The ratings run from {low:.12g} to {high:.12g}, which single precision cannot model. "
            "Check the rating column, or shift and rescale it."
        )


@dataclass(frozen=True)
class Dataset:
    users: Ids
    items: Ids
    train: Ratings
    extra: tuple[Ints, Ints]  # Pairs that are known to exist, without a value.
    covers_targets: bool

    @classmethod
    def of(cls, train: pd.DataFrame, extra: pd.DataFrame, covers_targets: bool) -> Self:
        _check_scale(train["rating"].min(), train["rating"].max())
        users, items = (Ids.among(train[side], extra[side]) for side in ("user", "item"))
        rated, more = ((users.indices(t["user"]), items.indices(t["item"])) for t in (train, extra))
        ratings = Ratings(*rated, train["rating"].to_numpy(np.float32), len(users), len(items))
        return cls(users, items, ratings, more, covers_targets)

    @cached_property
    def known(self) -> Known:
        """The pattern, in one fixed order, so that it depends on the set of pairs alone."""
        train, n_items = self.train, self.train.n_items
        sources = (train.users, train.items), self.extra
        keys = np.concatenate([pair_keys(*pairs, n_items) for pairs in sources])
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        users, items = (keys // n_items).astype(np.int32), (keys % n_items).astype(np.int32)
        ones = np.ones(len(keys), np.float32)
        return Known(users, items, ones, train.n_users, n_items, self.covers_targets)

    def indices(self, pairs: pd.DataFrame) -> tuple[Ints, Ints]:
        return self.users.indices(pairs["user"]), self.items.indices(pairs["item"])

    def predictions(self, model: Predictor, keys: pd.DataFrame, pattern: Any) -> pd.DataFrame:
        """A prediction file: the keys, the model's columns, and `known`."""
        columns = in_blocks(
            lambda users, items: model.describe(Pairs(users, items, pattern)), *self.indices(keys)
        )
        return keys[["user", "item"]].assign(**columns, known=kinds_of(columns) == Kind.KNOWN)

    def build(self, params: StageParams) -> Any:
        source = self.known if params.reads_known else self.train
        require_memory(f"The {params.stage} stage", params.cost(source.shape).bytes, source.shape)
        return STAGES[params.stage].load().build(params, source)

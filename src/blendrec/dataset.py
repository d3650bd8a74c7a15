"""One split's training data, indexed: all that its models and stages may see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.ids import Ids, pair_keys
from blendrec.memory import require_memory
from blendrec.models import STAGES
from blendrec.models.base import StageParams
from blendrec.ratings import Known, Ratings


@dataclass(frozen=True)
class Dataset:
    users: Ids
    items: Ids
    train: Ratings
    extra: tuple[Ints, Ints]  # Pairs that are known to exist, without a value.
    covers_targets: bool

    @classmethod
    def of(cls, train: pd.DataFrame, extra: pd.DataFrame, covers_targets: bool) -> Self:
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

    def build(self, params: StageParams) -> Any:
        source = self.known if params.reads_known else self.train
        require_memory(f"The {params.stage} stage", params.cost(source.shape).bytes, source.shape)
        return STAGES[params.stage].load().build(params, source)

"""What the blenders without weights of their own share."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.blend.base import Blender, BlendSettings
from blendrec.blend.linear import Linear
from blendrec.data.predictions import Members, predictions, take

BLOCK = 1 << 12
EXPLAINED_ROWS = 10_000


@dataclass(frozen=True)
class Nonlinear(Blender):
    """A library fits it, and plain arrays predict. Its weights are the closest linear blend's."""

    closest: Linear | None = field(default=None, kw_only=True)

    @classmethod
    @abstractmethod
    def learn(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Self:
        """From a float32 table of rows × members."""

    @abstractmethod
    def apply(self, table: Floats) -> Floats: ...

    @classmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        fitted = cls.learn(_table(members), ratings, settings)
        some = take(members, slice(None, None, 1 + len(ratings) // EXPLAINED_ROWS))
        return replace(fitted, closest=Linear.fit(some, fitted.predict(some), settings))

    def predict(self, members: Members) -> Floats:
        table = _table(members)
        parts = parallel.run(
            lambda a, b: self.apply(table[a:b]), parallel.blocks(len(table), BLOCK)
        )
        return np.concatenate([[], *parts])

    def weights(self) -> pd.DataFrame:
        assert self.closest
        return self.closest.weights()


def _table(members: Members) -> Floats:
    return np.ascontiguousarray(predictions(members), np.float32)

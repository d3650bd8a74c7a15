"""Blends with one fixed weight per member."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.blend.base import Blender, BlendSettings
from blendrec.data.predictions import Members, predictions


@dataclass(frozen=True)
class Linear(Blender):
    """Least squares with an intercept, as in the paper."""

    names: list[str]
    slopes: Floats
    intercept: float

    @classmethod
    def solve(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Floats:
        """The slopes, for a centred table and centred ratings."""
        return np.linalg.lstsq(table.T @ table, table.T @ ratings, rcond=1e-10)[0]

    @classmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        table = predictions(members).astype(np.float64)
        means, mean = table.mean(axis=0), ratings.mean(dtype=np.float64)
        slopes = cls.solve(table - means, ratings - mean, settings)
        return cls(list(members), slopes, float(mean - means @ slopes))

    def predict(self, members: Members) -> Floats:
        return self.intercept + predictions(members) @ self.slopes

    def weights(self) -> pd.DataFrame:
        terms, values = ["intercept", *self.names], [self.intercept, *self.slopes]
        return pd.DataFrame({"term": terms, "weight": values})

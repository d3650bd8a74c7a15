"""What a blender is given, and what it provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self

import pandas as pd
from pydantic import Field, field_validator

from blendrec.arrays import Floats
from blendrec.blend import BLENDERS
from blendrec.data.predictions import Members
from blendrec.settings import Settings


def known_method(method: str) -> str:
    if method not in BLENDERS:
        raise ValueError(f"{method!r} is not one of {', '.join(BLENDERS)}")
    return method


class RidgeSettings(Settings):
    alpha: float = Field(0.01, gt=0, description="Of Σ w², beside the sum of squared errors.")


class LassoSettings(Settings):
    alpha: float = Field(0.001, gt=0, description="Of Σ |w|, beside half the mean squared error.")


class MLPSettings(Settings):
    hidden: int = Field(100, ge=1, description="Units of the one hidden layer.")
    epochs: int = Field(1000, ge=1, description="The most; it stops once the loss is level.")


class XGBoostSettings(Settings):
    trees: int = Field(100, ge=1)
    depth: int = Field(7, ge=1)
    learning_rate: float = Field(0.04, gt=0, le=1)


class ForestSettings(Settings):
    trees: int = Field(100, ge=1)
    depth: int = Field(2, ge=1)
    rows_per_tree: int = Field(10_000, ge=1, description="The most rows that a tree draws.")


class BlendSettings(Settings):
    members: list[str] = Field(min_length=1)
    method: str = "varying"
    fit_on: str = Field("holdout", pattern="^(holdout|folds|inner_folds)$")
    folds: int = Field(5, ge=2, description="Of the cross-validation that scores the blend.")
    repeats: int = Field(3, ge=1)
    seed: int = Field(42, ge=0, lt=2**31)
    ridge: RidgeSettings = Field(default_factory=RidgeSettings)
    lasso: LassoSettings = Field(default_factory=LassoSettings)
    mlp: MLPSettings = Field(default_factory=MLPSettings)
    xgboost: XGBoostSettings = Field(default_factory=XGBoostSettings)
    forest: ForestSettings = Field(default_factory=ForestSettings)

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method == "xgboost" and find_spec("xgboost") is None:
            raise ValueError(
                'XGBoost is an extra. Run pip install ".[xgboost]" in the blendrec checkout'
            )
        return known_method(method)

    def of(self, method: str, members: list[str]) -> dict[str, Any]:
        """The keys of one blend, without other methods' settings, which must not rerun it."""
        own = self.model_dump(exclude=set(BLENDERS) - {method})
        return own | {"method": method, "members": members}


@dataclass(frozen=True)
class Blender(ABC):
    """A fitted blender: a frozen dataclass whose fields `blendrec.storage.store` can save."""

    @classmethod
    @abstractmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self: ...

    @abstractmethod
    def predict(self, members: Members) -> Floats:
        """Unclipped. `members` come in the order of the fit."""

    @abstractmethod
    def weights(self) -> pd.DataFrame:
        """`term` and `weight`, for people to read."""

"""What a blender is given, and what it provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from blendrec.arrays import Floats, Ints, Mask
from blendrec.blend import BLENDERS
from blendrec.settings import Settings

Columns = Mapping[str, Floats]
"""One model's prediction file, without its keys."""

Members = Mapping[str, Columns]


class BlendSettings(Settings):
    members: list[str] = Field(min_length=1)
    method: str = "varying"
    fit_on: str = Field("holdout", pattern="^(holdout|folds)$")
    folds: int = Field(5, ge=2, description="Of the cross-validation that scores the blend.")
    repeats: int = Field(3, ge=1)
    seed: int = Field(42, ge=0, lt=2**31)

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method not in BLENDERS:
            raise ValueError(f"{method!r} is not one of {', '.join(BLENDERS)}")
        return method


def take(members: Members, rows: Ints | Mask | slice) -> Members:
    return {
        name: {key: column[rows] for key, column in columns.items()}
        for name, columns in members.items()
    }


def blended(column: str) -> bool:
    """Whether a blender may read this column of a prediction file."""
    return column in ("prediction", "std") or column.startswith(("hint_", "pair_", "support_"))


def predictions(members: Members) -> Floats:
    """Rows × members."""
    return np.column_stack([columns["prediction"] for columns in members.values()])


@dataclass(frozen=True)
class Blender(ABC):
    """A fitted blender: a frozen dataclass whose fields `blendrec.store` can save."""

    @classmethod
    @abstractmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self: ...

    @abstractmethod
    def predict(self, members: Members) -> Floats:
        """Unclipped. `members` come in the order of the fit."""

    @abstractmethod
    def weights(self) -> pd.DataFrame:
        """`term` and `weight`, for people to read."""

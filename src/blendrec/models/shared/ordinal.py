"""What the two Bayesian families share: their keys, and the ordered probit's levels."""

from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from blendrec.arrays import Floats
from blendrec.errors import BlendrecError
from blendrec.models.base import Params
from blendrec.ratings import Ratings

FEW_LEVELS = 12
MOST_LEVELS = 128


class BayesianParams(Params):
    likelihood: Literal["auto", "gaussian", "probit"] = Field(
        "auto", description=f"auto is probit for up to {FEW_LEVELS} distinct ratings."
    )
    implicit: list[Literal["user", "item"]] = Field(
        [], description="Sides that get their partners in the training rows as features."
    )
    iterations: int = Field(200, ge=1, description="Sweeps, burn-in included.")
    seed: int = Field(0, ge=0)

    @field_validator("implicit")
    @classmethod
    def _as_a_set(cls, sides: list[str]) -> list[str]:
        return sorted(set(sides))

    def levels(self, train: Ratings) -> Floats:
        """The probit's ordered levels, or none if the likelihood is gaussian."""
        levels = np.unique(train.values[:0] if self.likelihood == "gaussian" else train.values)
        if self.likelihood == "probit" and len(levels) > MOST_LEVELS:
            raise BlendrecError(
                f"`likelihood: probit` takes up to {MOST_LEVELS} distinct ratings, and these have "
                f"{len(levels):,}. Use `gaussian` or `auto`."
            )
        suits = len(levels) > 1 and (self.likelihood == "probit" or len(levels) <= FEW_LEVELS)
        return levels if suits else levels[:0]


def expectation(values: Floats, above: Floats) -> Floats:
    """The mean of a quantity that takes `values` on the levels."""
    mean = np.full(above.shape[1], values[0], above.dtype)
    for step, chance in zip(np.diff(values), above, strict=True):
        mean += step * chance
    return mean

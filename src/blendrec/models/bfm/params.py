"""The settings of the `bfm` family."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from blendrec.models.shared.ordinal import BayesianParams
from blendrec.runtime.cost import Cost, Shape
from blendrec.stages.base import StageParams
from blendrec.stages.features.stage import FeaturesParams
from blendrec.stages.pattern import PatternParams

SHORTER, FEWEST_SWEEPS = 4, 60  # For the chain of an update.


class BFMParams(BayesianParams):
    rank: PositiveInt | Literal["auto"] = Field(
        "auto", description="auto: 11, 27 or 43, more on denser data."
    )
    burn_in: NonNegativeInt = Field(30, description="Sweeps left out; at most a fifth of all.")
    power: Annotated[float, Field(gt=0, le=1)] | Literal["auto"] = Field(
        "auto", description="Of the likelihood. auto: from 1 on sparse data to 0.95 on dense."
    )
    implicit_rank: PositiveInt = Field(128, description="Singular directions of implicit features.")
    pattern_priors: bool = Field(False, description="Centre the priors on pattern features.")
    pair_features: bool = Field(False, description="How likely a pair was, with its own slopes.")
    noise_scales: bool = Field(False, description="A noise scale per user and per item.")
    user_cutpoints: bool = Field(False, description="Each user's own cutpoints, for probit.")
    neighbours: bool = Field(False, description="Write residual corrections for the blend.")
    features: bool = Field(True, description="Use any features of users, items and ratings.")
    time_features: bool = Field(True, description="Slopes on two features of a rating's time.")
    pattern: PatternParams = Field(default_factory=PatternParams)

    def stages(self) -> dict[str, StageParams]:
        used = self.pattern_priors or self.pair_features or self.neighbours
        stages: dict[str, StageParams] = {"pattern": self.pattern} if used else {}
        return stages | ({"features": FeaturesParams()} if self.features else {})

    def factors(self, shape: Shape) -> int:
        """The automatic ranks leave five columns of whole vectors for the other terms."""
        if self.rank != "auto":
            return self.rank
        return 11 + 16 * int(np.searchsorted([6, 40], shape.density))

    def likelihood_power(self, shape: Shape) -> float:
        """On dense data, spare factors fit uneven noise unless the likelihood is tempered."""
        return 1 - 0.05 * min(shape.density / 40, 1) if self.power == "auto" else self.power

    def warm_up(self) -> int:
        return min(self.burn_in, self.iterations // 5)

    def quicker(self) -> Self:
        sweeps = max(self.iterations // SHORTER, min(self.iterations, FEWEST_SWEEPS))
        return self.model_copy(update={"iterations": sweeps})

    def cost(self, shape: Shape) -> Cost:
        rows, width = shape.users + shape.items, self.factors(shape) + 16
        features = self.implicit_rank if self.implicit else 0
        features += self.pattern.width(shape) if self.pattern_priors else 0
        per_rating = 60 + (40 if self.pair_features else 0) + (60 if self.neighbours else 0)
        memory = per_rating * shape.ratings + rows * (48 * width + 16 * features)
        return Cost(memory, 5 + 3e-9 * self.iterations * width * (shape.ratings + 30 * rows))

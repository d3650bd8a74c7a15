"""What a model family provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from blendrec.arrays import Floats
from blendrec.ratings import Pairs, Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.progress import Progress
from blendrec.settings import FamilySettings
from blendrec.stages.base import StageParams


class Params(FamilySettings):
    """A family's settings: every key of a `models:` entry but `family`."""

    def stages(self) -> dict[str, StageParams]:
        """The stages to build first. `Context.stages` and `Pairs.stages` have the same keys."""
        return {}

    def stages_for(self, has_tables: bool) -> dict[str, StageParams]:
        """A stage that reads tables is left out if there are none."""
        return {x: own for x, own in self.stages().items() if has_tables or not own.reads_tables}

    def check(self) -> None:
        """Raise `BlendrecError` if this cannot run here. Called before any job starts."""

    def gpus(self) -> int:
        """How many GPUs a job should ask a cluster for."""
        return 0

    def cost(self, shape: Shape) -> Cost:
        """Sizes cluster jobs, and refuses a fit that cannot fit in memory."""
        return Cost.linear(shape)

    def quicker(self) -> Self:
        """For the refit of an update: settings that save much time, and lose little."""
        return self


@dataclass
class Context:
    """What a fit may use besides its ratings."""

    progress: Progress = field(default_factory=Progress)
    stages: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Model(ABC):
    """A fitted model: a frozen dataclass whose fields `blendrec.storage.store` can save.

    Shared code owns raw ids, clipping and files. It also replaces the score of any pair whose user
    or item has no rating, unless the family sets `scores_unrated`; such a score may be anything.
    """

    Params: ClassVar[type[Params]]
    scores_unrated: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, params: Any, train: Ratings, context: Context) -> Self: ...

    @abstractmethod
    def score(self, pairs: Pairs) -> Floats:
        """One rating per pair. A pair's score does not depend on the other pairs."""

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        """The columns of a prediction file: `prediction`, and whatever else the family knows."""
        return {"prediction": self.score(pairs)}

    def fold_in(self, history: Ratings, context: Context) -> Self | None:
        """This model for one new user, number 0, whose ratings are `history`; None if it cannot."""
        return None

    def tastes(self) -> Floats | None:
        """A row z per item, by which a fitted user's later ratings move their predictions.

        z_i·z_j is the covariance of a user's errors on two items, over the variance of the noise.
        """
        return None

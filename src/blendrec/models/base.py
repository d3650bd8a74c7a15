"""What a model family provides, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from blendrec.arrays import Floats, Ints
from blendrec.ratings import Ratings, Shape
from blendrec.runtime.progress import Progress
from blendrec.settings import Settings

if TYPE_CHECKING:
    from blendrec.stages.pattern import Pattern


class Cost(NamedTuple):
    """A generous estimate of a job's own work, on one core."""

    bytes: float
    seconds: float


class StageParams(Settings):
    """Settings of a stage: work that is cached per split, and shared by models that ask for it."""

    stage: ClassVar[str]  # Its name in `blendrec.models.STAGES`.
    reads_known: ClassVar[bool] = False  # Built from the known pairs instead of the ratings.

    def cost(self, shape: Shape) -> Cost:
        raise NotImplementedError


class Params(Settings):
    """A family's settings: every key of a `models:` entry but `family`."""

    def stages(self) -> dict[str, StageParams]:
        """The stages to build first. They arrive in `Context.stages` under the same keys."""
        return {}

    def check(self) -> None:
        """Raise `BlendrecError` if this cannot run here. Called before any job starts."""

    def gpus(self) -> int:
        """How many GPUs a job should ask a cluster for."""
        return 0

    def cost(self, shape: Shape) -> Cost:
        """Sizes cluster jobs, and refuses a fit that cannot fit in memory."""
        return Cost(bytes=64 * shape.ratings, seconds=1e-5 * shape.ratings)


@dataclass
class Context:
    """What a fit may use besides its ratings."""

    progress: Progress = field(default_factory=Progress)
    stages: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Pairs:
    """Indices to score, in any order."""

    users: Ints
    items: Ints
    pattern: "Pattern | None" = None

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def features(self) -> Floats:
        """The pattern's pair features, one row each. Computed once for all who score the pairs."""
        assert self.pattern is not None, "these pairs come without a pattern"
        return self.pattern.pair_features(self.users, self.items)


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

"""What a stage provides. Shared code fits, scores, saves and folds in every stage alike."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from blendrec.data.dataset import Dataset
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.memory import require_memory
from blendrec.runtime.registry import saved_class
from blendrec.settings import Settings
from blendrec.stages import STAGES


class StageParams(Settings):
    stage: ClassVar[str]  # Its name in `STAGES`.
    reads_known: ClassVar[bool] = False  # Built from the known pairs instead of the ratings.
    reads_tables: ClassVar[bool] = False  # Built from the `Dataset`, and only if it has tables.
    needed_to_score: ClassVar[bool] = True  # False if models keep what they need of it.

    def key(self) -> str:
        """Models whose settings have the same key share one stage."""
        return f"{self.stage}/{self.digest()}"

    def cost(self, shape: Shape) -> Cost:
        return Cost.linear(shape)


@dataclass(frozen=True)
class Stage(ABC):
    """A frozen dataclass whose fields `blendrec.storage.store` can save."""

    Params: ClassVar[type[StageParams]]

    @classmethod
    @abstractmethod
    def build(cls, params: Any, train: Any, /) -> Self:
        """From `Ratings`, unless its settings ask for `KnownPairs` or the `Dataset`."""

    def for_serving(self) -> Self:
        """Without what only fits read."""
        return self

    def fold_in(self, history: Ratings) -> Self | None:
        """This stage for one new user, number 0. With None, its models cannot fold in either."""
        return None


@dataclass(frozen=True)
class BuiltStage:
    """A stage with the name by which its class is found again."""

    name: str
    stage: Stage

    @classmethod
    def build(cls, params: StageParams, data: Dataset) -> Self:
        source = data.known if params.reads_known else data.train
        require_memory(f"The {params.stage} stage", params.cost(source.shape).bytes, source.shape)
        kind = STAGES[params.stage].load()
        return cls(params.stage, kind.build(params, data if params.reads_tables else source))

    @staticmethod
    def stored_types(stored: dict[str, Any]) -> dict[str, type]:
        return {"stage": saved_class(STAGES, stored["name"], "stage")}

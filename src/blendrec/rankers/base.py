"""What a ranker family provides. Shared code owns ids, seen items, blocks, top-N and files."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from blendrec.arrays import Floats
from blendrec.data.histories import Histories
from blendrec.kernels.shortlists import Barred
from blendrec.kernels.sparse import Rows
from blendrec.rankers import RANKERS
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.memory import require_memory
from blendrec.runtime.registry import saved_class
from blendrec.settings import FamilySettings

Need = Literal["times", "repeats", "features"]


def once_per_question[T](method: Callable[[Any, Histories], T]) -> Callable[[Any, Histories], T]:
    """For work that `propose`, `score` and `hints` share. They get the same histories."""

    def remembered(ranker: Any, asked: Histories) -> T:
        key = id(ranker), method
        if key not in asked.worked_out:  # While the ranker is held, no other gets its id.
            asked.worked_out[key] = ranker, method(ranker, asked)
        return asked.worked_out[key][1]

    return remembered


class RankerParams(FamilySettings):
    def needs(self) -> set[Need]:
        """On data that lacks any of these, the ranker is left out unless it is named."""
        return set()

    def cost(self, shape: Shape) -> Cost:
        return Cost.linear(shape)


@dataclass(frozen=True)
class Ranker(ABC):
    """A frozen dataclass whose fields `blendrec.storage.store` can save.

    It knows users only by the histories that it is asked with, so a new user needs no refit. A
    user's answers do not depend on who else is asked. A score of 0 or less means no evidence.
    """

    Params: ClassVar[type[RankerParams]]
    is_personal: ClassVar[bool] = True  # Whether its order depends on the history.

    @classmethod
    @abstractmethod
    def fit(cls, params: Any, train: Histories, features: Rows | None, /) -> Self:
        """`features` has a row per item, if the settings need them and there are any."""

    @abstractmethod
    def propose(self, asked: Histories, barred: Barred, length: int, /) -> Rows:
        """For each user, up to `length` of the best items that are not barred, in any order."""

    @abstractmethod
    def score(self, asked: Histories, items: Rows, /) -> Floats:
        """The score of each entry of `items`, which has a row per user."""

    def hints(self, asked: Histories, items: Rows, /) -> dict[str, Floats]:
        """Other scores that cost no further fit, for the blend."""
        return {}


@dataclass(frozen=True)
class FittedRanker:
    """A ranker with the name by which its class is found again."""

    family: str
    ranker: Ranker

    @classmethod
    def fit(
        cls, name: str, family: str, params: object, train: Histories, features: Rows | None
    ) -> Self:
        kind = RANKERS[family].load()
        checked = kind.Params.model_validate(params)
        require_memory(f"The ranker {name}", checked.cost(train.shape).bytes, train.shape)
        wanted = features if "features" in checked.needs() else None
        return cls(family, kind.fit(checked, train, wanted))

    @staticmethod
    def stored_types(stored: dict[str, Any]) -> dict[str, type]:
        return {"ranker": saved_class(RANKERS, stored["family"], "ranker family")}

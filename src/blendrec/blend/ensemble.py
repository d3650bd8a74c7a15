"""A blend's fitted members, with the stages that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from blendrec.arrays import Floats
from blendrec.blend.fitting import Blend
from blendrec.data.predictions import Members, mean_std
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor
from blendrec.ratings import Pairs, Ratings
from blendrec.stages.base import BuiltStage, Stage


def _stages_of(member: Predictor, stages: Mapping[str, BuiltStage]) -> dict[str, Stage]:
    return {name: stages[key].stage for name, key in member.stage_keys.items()}


@dataclass(frozen=True)
class Ensemble:
    members: dict[str, Predictor]
    stages: dict[str, BuiltStage]  # By `StageParams.key`.

    @classmethod
    def of(cls, members: Mapping[str, Predictor], stages: Mapping[str, BuiltStage]) -> Self:
        lean = {key: replace(own, stage=own.stage.for_serving()) for key, own in stages.items()}
        return cls(dict(members), lean)

    @property
    def sizes(self) -> tuple[int, int]:
        """The fits' numbers of users and of items. The last of each stands for all others."""
        support = next(iter(self.members.values())).support
        return len(support.user_counts), len(support.item_counts)

    def has_ratings_by(self, user: int) -> bool:
        counts = next(iter(self.members.values())).support.user_counts
        return bool(counts[min(user, len(counts) - 1)])

    @cached_property
    def tastes(self) -> Floats:
        """Those of the first member that has any. The last row stands for all further items."""
        found = (member.model.tastes() for member in self.members.values())
        return next((own for own in found if own is not None), np.empty((1, 0), np.float32))

    def predict(self, pairs: Pairs) -> Members:
        """By listed indices. Members with the same stages share one `Pairs`, and its `once`."""
        pairs = pairs.narrowed(*self.sizes)
        asked: dict[tuple[tuple[str, str], ...], Pairs] = {}
        columns = {}
        for name, member in self.members.items():
            keys = tuple(member.stage_keys.items())
            if keys not in asked:
                asked[keys] = replace(pairs, stages=_stages_of(member, self.stages))
            columns[name] = member.predict(asked[keys])
        return columns

    def blended(self, blend: Blend, pairs: Pairs) -> dict[str, Floats]:
        return blend.predict(self.predict(pairs))

    def average(self, pairs: Pairs, error: float) -> dict[str, Floats]:
        """The members' plain mean, which needs no weights; `error` stands in for a missing std."""
        members = self.predict(pairs)
        predictions = [own["prediction"] for own in members.values()]
        return {"prediction": np.mean(predictions, axis=0), "std": mean_std(members, error)}

    def fold_in(self, history: Ratings, best_first: Sequence[str]) -> Self:
        """For one new user. The best member that can fold in stands in for any that cannot.

        If none can, or the user has rated nothing, the biases do.
        """
        stages, members = self._folded(history) if len(history) else ({}, {})
        best = next((members[name] for name in best_first if name in members), None)
        for name in sorted(self.members.keys() - members.keys()):
            support = self.members[name].support.fold_in(history)
            members[name] = best or Predictor("baseline", support.biases, support)
        return replace(self, members=members, stages=stages)

    def _folded(self, history: Ratings) -> tuple[dict[str, BuiltStage], dict[str, Predictor]]:
        stages, members = {}, {}
        for key, built in self.stages.items():
            if (stage := built.stage.fold_in(history)) is not None:
                stages[key] = replace(built, stage=stage)
        for name, member in self.members.items():
            if stages.keys() >= set(member.stage_keys.values()):
                context = Context(stages=_stages_of(member, stages))
                if folded := member.fold_in(history, context):
                    members[name] = folded
        return stages, members

"""A blend's fitted members, scoring pairs of indices together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.blend.base import Members
from blendrec.models.base import Context, Pairs
from blendrec.models.predictor import Predictor
from blendrec.ratings import Ratings
from blendrec.stages.pattern import Pattern
from blendrec.storage import store
from blendrec.storage.files import PathLike


@dataclass(frozen=True)
class Ensemble:
    members: Mapping[str, Predictor]
    patterns: Mapping[str, Pattern]
    uses: Mapping[str, str]  # The key of a member's pattern, if it has one.

    def pattern_of(self, name: str) -> Pattern | None:
        return self.patterns[self.uses[name]] if name in self.uses else None

    def describe(self, users: Ints, items: Ints) -> Members:
        pairs = {key: Pairs(users, items, pattern) for key, pattern in self.patterns.items()}
        return {
            name: member.describe(pairs.get(self.uses.get(name, ""), Pairs(users, items)))
            for name, member in self.members.items()
        }

    def average(self, users: Ints, items: Ints, error: float) -> dict[str, Floats]:
        """The members' plain mean, which needs no weights; `error` stands in for a missing std."""
        members = self.describe(users, items).values()
        spreads = [own["std"] for own in members if "std" in own] or [np.full(len(users), error)]
        predictions = [own["prediction"] for own in members]
        return {"prediction": np.mean(predictions, axis=0), "std": np.mean(spreads, axis=0)}

    def fold_in(self, history: Ratings, best_first: Sequence[str]) -> Self:
        """For one new user. The best member that can fold in stands in for any that cannot."""
        ones = replace(history, values=np.ones_like(history.values)).by_user
        patterns = {key: pattern.fold_in(ones) for key, pattern in self.patterns.items()}
        members, uses = {}, dict(self.uses)
        for name, member in self.members.items():
            stages: dict[str, Any] = {"pattern": patterns[uses[name]]} if name in uses else {}
            if folded := member.fold_in(history, Context(stages=stages)):
                members[name] = folded
        first = next((name for name in best_first if name in members), None)
        for name in sorted(self.members.keys() - members.keys()):
            support = self.members[name].support.fold_in(history)
            members[name] = (
                members[first] if first else Predictor("baseline", support.biases, support)
            )
            if first in uses:
                uses[name] = uses[first]
        return replace(self, members=members, patterns=patterns, uses=uses)

    @classmethod
    def gather(
        cls,
        families: Mapping[str, str],
        members: Mapping[str, PathLike],
        patterns: Mapping[str, PathLike],
        uses: Mapping[str, str],
    ) -> Self:
        return cls(
            {name: Predictor.load(families[name], folder) for name, folder in members.items()},
            {key: store.load(Pattern, folder) for key, folder in patterns.items()},
            uses,
        )

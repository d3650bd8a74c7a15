"""A stage and a family of a user's own. The family reads the stage in fits and in scoring."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from blendrec.models.base import Model, Params
from blendrec.stages.base import Stage, StageParams


class MeansParams(StageParams):
    stage: ClassVar = "means"

    shrinkage: float = 2.0


def _means(rows, shrinkage, overall):
    return (rows.sums(rows.values) + shrinkage * overall) / (rows.counts + shrinkage)


@dataclass(frozen=True)
class Means(Stage):
    Params: ClassVar = MeansParams

    params: MeansParams
    overall: float
    users: np.ndarray
    items: np.ndarray

    @classmethod
    def build(cls, params, train):
        sides = (
            _means(rows, params.shrinkage, train.mean) for rows in (train.by_user, train.by_item)
        )
        return cls(params, train.mean, *sides)

    def fold_in(self, history):
        return replace(self, users=_means(history.by_user, self.params.shrinkage, self.overall))


class ToyParams(Params):
    means: MeansParams = MeansParams()

    def stages(self):
        return {"averages": self.means}


@dataclass(frozen=True)
class Toy(Model):
    Params: ClassVar = ToyParams

    overall: float

    @classmethod
    def fit(cls, params, train, context):
        return cls(context.stages["averages"].overall)

    def score(self, pairs):
        means = pairs.stages["averages"]
        return means.users[pairs.users] + means.items[pairs.items] - self.overall

    def fold_in(self, history, context):
        return self

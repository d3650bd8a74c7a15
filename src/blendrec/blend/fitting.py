"""Fitting a blend, and scoring it on rows that its weights never saw."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Mask
from blendrec.blend import BLENDERS
from blendrec.blend.base import Blender, BlendSettings, Members, blended, take
from blendrec.errors import BlendrecError
from blendrec.ids import Ids
from blendrec.metrics import rmse
from blendrec.predictor import both_rated
from blendrec.splits import fold_numbers, shuffled_places


def line_up(frames: Mapping[str, pd.DataFrame], keys: pd.DataFrame) -> Members:
    """The columns that blenders read, once every table is seen to have the rows of `keys`."""
    for side in "user", "item":
        ids = Ids.among(keys[side])
        wanted = ids.indices(keys[side])
        for name, frame in frames.items():
            if not np.array_equal(ids.indices(frame[side]), wanted):
                raise BlendrecError(
                    f"The predictions of {name} do not line up with the rows to blend: their "
                    f"{side}s differ. Delete them, and run again."
                )
    return {
        name: {key: frame[key].to_numpy() for key in frame.columns if blended(key)}
        for name, frame in frames.items()
    }


def concatenate(parts: list[Members]) -> Members:
    return {
        name: {key: np.concatenate([part[name][key] for part in parts]) for key in columns}
        for name, columns in parts[0].items()
    }


def held_out_rows(count: int, settings: BlendSettings) -> Iterator[Mask]:
    """The held-out rows of each fold of each repeat."""
    folds = min(settings.folds, count)
    for repeat in range(settings.repeats):
        numbers = fold_numbers(shuffled_places(count, settings.seed + repeat), folds)
        yield from (numbers == fold for fold in range(folds))


def cross_validate(
    members: Members, ratings: Floats, settings: BlendSettings
) -> tuple[Floats, Floats]:
    """The RMSE of every fold of every repeat, and the last repeat's prediction of each row."""
    kind, scores = BLENDERS[settings.method].load(), []
    predicted = np.empty(len(ratings), np.float32)
    for held in held_out_rows(len(ratings), settings):
        rest, held = np.flatnonzero(~held), np.flatnonzero(held)
        blender = kind.fit(take(members, rest), ratings[rest], settings)
        predicted[held] = blender.predict(take(members, held)).clip(
            *_limits(members, ratings[rest])
        )
        scores.append(rmse(predicted[held] - ratings[held]))
    return np.array(scores), predicted


def _limits(members: Members, ratings: Floats) -> tuple[float, float]:
    """The range that the ratings or any member reach, which lies within the rating scale."""
    columns = [ratings, *(own["prediction"] for own in members.values())]
    return float(min(map(np.min, columns))), float(max(map(np.max, columns)))


@dataclass(frozen=True)
class Blend:
    """A fitted blender, with its members' names and the range and typical error of its output."""

    method: str
    members: list[str]
    low: float
    high: float
    error: float
    blender: Blender

    @classmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        blender = BLENDERS[settings.method].load().fit(members, ratings, settings)
        error = rmse(blender.predict(members) - ratings)
        return cls(settings.method, list(members), *_limits(members, ratings), error, blender)

    def describe(self, members: Members) -> dict[str, Floats]:
        """`prediction`; `std`, the mean of those that members give; and `known`."""
        members = {name: members[name] for name in self.members}
        prediction = self.blender.predict(members).astype(np.float32).clip(self.low, self.high)
        spreads = [own["std"] for own in members.values() if "std" in own]
        return {
            "prediction": prediction,
            "std": np.mean(spreads or [np.full_like(prediction, self.error)], axis=0),
            "known": both_rated(members[self.members[0]]),
        }

    @staticmethod
    def stored_types(stored: Mapping[str, Any]) -> dict[str, type]:
        return {"blender": BLENDERS[stored["method"]].load()}

"""A fitted blend, and its cross-validation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Mask
from blendrec.blend import BLENDERS
from blendrec.blend.base import Blender, BlendSettings
from blendrec.blend.newcomers import hint_share, hinted, mean_weights
from blendrec.data.kinds import KINDS, NEW_KINDS, Kind
from blendrec.data.predictions import (
    NOW,
    Members,
    as_now,
    dated_rows,
    kinds_among,
    mean_std,
    predictions,
    take,
)
from blendrec.data.splits import fold_numbers, shuffled_places
from blendrec.evaluation.metrics import rmse, std_scale
from blendrec.runtime.registry import saved_class

FEWEST_KNOWN = 30  # With fewer known pairs, the blender learns from all rows.


def held_out_rows(count: int, settings: BlendSettings) -> Iterator[Mask]:
    """The held-out rows of each fold of each repeat."""
    folds = min(settings.folds, count)
    for repeat in range(settings.repeats):
        numbers = fold_numbers(shuffled_places(count, settings.seed + repeat), folds)
        yield from (numbers == fold for fold in range(folds))


def cross_validate(
    members: Members, ratings: Floats, settings: BlendSettings
) -> tuple[Floats, dict[str, Floats]]:
    """The RMSE of every fold of every repeat, and the last repeat's columns.

    They are `prediction` and `std`, and with times the prediction of each row as if it meant now.
    """
    scores, now = [], as_now(members)
    columns = {key: np.empty(len(ratings), np.float32) for key in ("prediction", "std")}
    for held in held_out_rows(len(ratings), settings):
        rest, held = np.flatnonzero(~held), np.flatnonzero(held)
        blend = Blend.fit_alike(take(members, rest), ratings[rest], settings)
        predicted = blend.predict(take(members, held))
        for key, column in columns.items():
            column[held] = predicted[key]
        scores.append(rmse(predicted["prediction"] - ratings[held]))
    if now is not None:
        once = settings.model_copy(update={"repeats": 1})
        columns[NOW + "prediction"] = cross_validate(now, ratings, once)[1]["prediction"]
    return np.array(scores), columns


def _limits(members: Members, ratings: Floats) -> tuple[float, float]:
    """The range that the ratings or any member reach, which lies within the rating scale."""
    columns = [ratings, *(own["prediction"] for own in members.values())]
    return float(min(map(np.min, columns))), float(max(map(np.max, columns)))


@dataclass(frozen=True)
class Blend:
    """A blender for known pairs, and a weighted mean for each kind of pair with a new id."""

    method: str
    members: list[str]
    low: float
    high: float
    error: float  # The blender's RMSE on the rows that it was fitted on.
    blender: Blender
    new_weights: Floats | None = None  # `NEW_KINDS` × members. None leaves all to the blender.
    std_scales: Floats | None = None  # By kind, from the members' mean `std` to the blend's.
    hint_shares: Floats | None = None  # By `NEW_KINDS`.
    now: Blend | None = None  # For the pairs that mean now, if any member reads times.

    @classmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        """Weights that were learnt within sittings do not suit pairs that are in none."""
        blend, now = cls.fit_alike(members, ratings, settings), as_now(members)
        return blend if now is None else replace(blend, now=cls.fit_alike(now, ratings, settings))

    @classmethod
    def fit_alike(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        """For pairs that are asked as these were."""
        low, high = _limits(members, ratings)
        kinds = kinds_among(members)
        known = np.flatnonzero(kinds == Kind.KNOWN)
        rows = known if FEWEST_KNOWN <= len(known) < len(ratings) else slice(None)
        learnt_on = take(members, rows)
        blender = BLENDERS[settings.method].load().fit(learnt_on, ratings[rows], settings)
        errors = blender.predict(learnt_on).clip(low, high) - ratings[rows]
        error = rmse(errors)
        usual = mean_weights(learnt_on, ratings[rows], np.full(len(members), 1 / len(members)))
        new_weights, shares, std_scales = [], [], [std_scale(errors, mean_std(learnt_on, error))]
        # Held-out pairs with new ids may be easier than later ones, so they only widen intervals.
        has_std = any("std" in own for own in members.values())
        least_scale = 1 if has_std or not error else ratings.std() / error
        for kind in NEW_KINDS:
            rows = np.flatnonzero(kinds == kind)
            own = take(members, rows)
            weights, hints = mean_weights(own, ratings[rows], usual), hinted(blender, own)
            errors = predictions(own) @ weights - ratings[rows]
            new_weights.append(weights)
            shares.append(hint_share(hints, -errors))
            errors += shares[-1] * hints
            std_scales.append(max(least_scale, std_scale(errors, mean_std(own, error))))
        return cls(
            method=settings.method,
            members=list(members),
            low=low,
            high=high,
            error=error,
            blender=blender,
            new_weights=np.array(new_weights, np.float32),
            std_scales=np.array(std_scales, np.float32),
            hint_shares=np.array(shares, np.float32),
        )

    def predict(self, members: Members) -> dict[str, Floats]:
        """`prediction`, `std` and `known`."""
        members = {name: members[name] for name in self.members}
        dated = dated_rows(members)
        if self.now is None or dated is None or dated.all():
            return self._predict_alike(members)
        columns = self.now._predict_alike(members)
        if dated.any():
            for key, column in self._predict_alike(take(members, dated)).items():
                columns[key][dated] = column
        return columns

    def _predict_alike(self, members: Members) -> dict[str, Floats]:
        kinds = kinds_among(members)
        prediction = self.blender.predict(members).astype(np.float32)
        new = np.flatnonzero(kinds != Kind.KNOWN)
        if self.new_weights is not None and len(new):
            own, places = take(members, new), kinds[new] - Kind.NEW_USER
            prediction[new] = np.sum(self.new_weights[places] * predictions(own), axis=1)
            if self.hint_shares is not None:
                prediction[new] += self.hint_shares[places] * hinted(self.blender, own)
        std = mean_std(members, self.error)
        if self.std_scales is not None:
            std *= self.std_scales[kinds]
        return {
            "prediction": prediction.clip(self.low, self.high),
            "std": std,
            "known": kinds == Kind.KNOWN,
        }

    def weights(self) -> pd.DataFrame:
        """The blender's `term` and `weight`, and the weights for new ids and for now."""
        assert self.new_weights is not None
        columns = [KINDS[kind] for kind in NEW_KINDS]
        new = pd.DataFrame(self.new_weights.T, index=self.members, columns=columns)
        table = self.blender.weights().join(new, on="term")
        if self.now is None:
            return table
        now = self.now.blender.weights().set_index("term")["weight"]
        return table.join(now.rename("now"), on="term")

    @staticmethod
    def stored_types(stored: Mapping[str, Any]) -> dict[str, type]:
        return {"blender": saved_class(BLENDERS, stored["method"], "blender")}

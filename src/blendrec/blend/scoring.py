"""Fitting a blend on held-out rows, and scoring it on rows that its weights never saw."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from blendrec.arrays import Floats
from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend, cross_validate
from blendrec.data.ids import numbered
from blendrec.data.kinds import Kind
from blendrec.data.predictions import (
    NOW,
    Columns,
    Members,
    Tables,
    as_now,
    concatenate,
    kinds_among,
    line_up,
)
from blendrec.evaluation import metrics
from blendrec.evaluation.differences import Scores
from blendrec.evaluation.leaderboard import score_columns, scores_of
from blendrec.runtime.progress import log


class HeldOut(NamedTuple):
    """Ratings, and the members' predictions of them by fits that did not see them."""

    members: Members
    truth: pd.DataFrame
    rows: str  # What tables call them.

    @classmethod
    def of(cls, predictions: Mapping[str, Tables], truths: Tables, rows: str) -> HeldOut:
        """Several splits' rows, one after another. `predictions` go by split, and then by model."""
        truths = dict(truths)
        members = [line_up(predictions[split], truth) for split, truth in truths.items()]
        return cls(concatenate(members), pd.concat(truths.values(), ignore_index=True), rows)

    @property
    def ratings(self) -> Floats:
        return self.truth["rating"].to_numpy()


def _blend_row(blended: Columns, held: HeldOut, method: str) -> dict[str, Any]:
    """With its lead over the best member on the same rows."""
    row = score_columns("blend", blended, kinds_among(held.members), held.truth)
    rivals = {name: own["prediction"] - held.ratings for name, own in held.members.items()}
    best = min(rivals, key=lambda name: metrics.rmse(rivals[name]))
    gain = metrics.rmse(rivals[best]) - row["rmse"]
    errors = blended["prediction"] - held.ratings
    margin = metrics.margin(errors, numbered(held.truth["user"]), rivals[best])
    row |= {"family": method, "best_member": best}
    return row | {"gain": gain, "gain_low": gain - margin, "gain_high": gain + margin}


def score_blend(held: HeldOut, settings: BlendSettings) -> tuple[dict[str, Any], Floats]:
    """The blend's row, and a prediction of each rating by weights that were fitted without it."""
    scores, blended = cross_validate(held.members, held.ratings, settings)
    row = _blend_row(blended, held, settings.method)
    # The folds' squares are averaged: a mean of small folds' RMSEs would flatter the blend.
    shift = metrics.rmse(scores) - row["rmse"]
    row |= {key: row[key] + shift for key in ("rmse", "rmse_low", "rmse_high")}
    row["rows"] = f"{held.rows}, by {settings.folds}-fold CV repeated {settings.repeats} times"
    return row, blended["prediction"]


def score_fitted(blend: Blend, held: HeldOut) -> tuple[dict[str, Any], Floats]:
    """As `score_blend`, for a blend that was fitted on other rows."""
    blended = blend.predict(held.members)
    if (now := as_now(held.members)) is not None:
        blended[NOW + "prediction"] = blend.predict(now)["prediction"]
    return _blend_row(blended, held, blend.method) | {"rows": held.rows}, blended["prediction"]


def score_test(
    blend: Blend, predictions: Tables, families: Mapping[str, str], truth: pd.DataFrame, rows: str
) -> tuple[Scores, pd.DataFrame]:
    """Of the blend and of the models in `families`; and the blend's predictions."""
    members = line_up({name: predictions[name] for name in blend.members}, truth)
    row, predicted = score_fitted(blend, HeldOut(members, truth, rows))
    blended = truth[["user", "item"]].assign(prediction=predicted)
    facts = {name: {"family": family} for name, family in families.items()}
    return scores_of(predictions, facts, truth, rows, row, blended), blended


def _log_new_ids(held: HeldOut) -> None:
    kinds = kinds_among(held.members)
    for side, kind in ("user", Kind.NEW_USER), ("item", Kind.NEW_ITEM):
        new = (kinds & kind) > 0
        if new.any():
            ids = held.truth[side]
            counts = f"{ids[new].nunique():,} of the {ids.nunique():,} held-out {side}s"
            log.info("%s are new, with %.0f%% of the scored ratings.", counts, 100 * new.mean())


def fit_and_score(
    learning: HeldOut, scoring: HeldOut | None, settings: BlendSettings
) -> tuple[Blend, dict[str, Any], pd.DataFrame]:
    """The fitted blend; its row, with the members' under `members`; and the scored predictions.

    Without rows of its own to be scored on, the blend is cross-validated where it learns.
    """
    blend = Blend.fit(learning.members, learning.ratings, settings)
    if scoring is None:
        scoring = learning
        row, predicted = score_blend(learning, settings)
    else:
        row, predicted = score_fitted(blend, scoring)
        row["rows"] += f", by weights from the {learning.rows} rows"
    _log_new_ids(scoring)
    kinds = kinds_among(scoring.members)
    row["members"] = [
        score_columns(name, own, kinds, scoring.truth) | {"rows": scoring.rows}
        for name, own in scoring.members.items()
    ]
    return blend, row, scoring.truth[["user", "item"]].assign(prediction=predicted)

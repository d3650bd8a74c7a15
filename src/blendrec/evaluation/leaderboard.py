"""Tables of scores. Every row says which ratings it was measured on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Ints
from blendrec.blend.base import BlendSettings, Columns, Members
from blendrec.blend.fitting import Blend, concatenate, cross_validate, kinds_among, line_up
from blendrec.data.ids import Ids
from blendrec.data.kinds import KINDS, Kind, kinds_of
from blendrec.evaluation import metrics
from blendrec.runtime.progress import log

COLUMNS = [
    *("model", "rmse", "mae", "seconds", "rmse_low", "rmse_high", "rows", "count", "family"),
    *("cpu_seconds", "coverage_90", "calibration_error", "best_member"),
    *("gain", "gain_low", "gain_high"),
    *(f"{figure}_{label}" for label in KINDS.values() for figure in ("rmse", "count")),
]


class HeldOut(NamedTuple):
    """Ratings, and the members' predictions of them by fits that did not see them."""

    members: Members
    truth: pd.DataFrame
    rows: str  # What tables call them.

    @classmethod
    def of(cls, splits: list[tuple[Members, pd.DataFrame]], rows: str) -> "HeldOut":
        members, truths = zip(*splits, strict=True)
        return cls(concatenate(list(members)), pd.concat(truths, ignore_index=True), rows)

    @property
    def ratings(self) -> Floats:
        return self.truth["rating"].to_numpy()


def _users(truth: pd.DataFrame) -> Ints:
    return Ids.among(truth["user"]).indices(truth["user"])


def _score_columns(name: str, own: Columns, kinds: Ints, truth: pd.DataFrame) -> dict[str, Any]:
    errors = own["prediction"] - truth["rating"].to_numpy()
    rmse, margin = metrics.rmse(errors), metrics.margin(errors, _users(truth))
    row = {"model": name, "rmse": rmse, "mae": float(np.abs(errors).mean()), "count": len(errors)}
    row |= {"rmse_low": rmse - margin, "rmse_high": rmse + margin}
    if "std" in own:
        row["coverage_90"] = metrics.coverage(errors, own["std"])
    for kind, label in KINDS.items():
        chosen = errors[kinds == kind]
        row[f"count_{label}"] = len(chosen)
        if len(chosen):
            row[f"rmse_{label}"] = metrics.rmse(chosen)
    return row


def score_model(name: str, predictions: pd.DataFrame, truth: pd.DataFrame) -> dict[str, Any]:
    own = line_up({name: predictions}, truth)[name]
    row = _score_columns(name, own, kinds_of(own), truth)
    ratings = truth["rating"].to_numpy()
    return row | {"calibration_error": metrics.calibration_error(predictions, ratings)}


def _blend_row(blended: Columns, held: HeldOut, method: str) -> dict[str, Any]:
    """With its lead over the best member on the same rows."""
    row = _score_columns("blend", blended, kinds_among(held.members), held.truth)
    rivals = {name: own["prediction"] - held.ratings for name, own in held.members.items()}
    best = min(rivals, key=lambda name: metrics.rmse(rivals[name]))
    gain = metrics.rmse(rivals[best]) - row["rmse"]
    errors = blended["prediction"] - held.ratings
    margin = metrics.margin(errors, _users(held.truth), rivals[best])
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
        blended = blend.describe(scoring.members)
        row, predicted = _blend_row(blended, scoring, settings.method), blended["prediction"]
        row["rows"] = f"{scoring.rows}, by weights from the {learning.rows} rows"
    _log_new_ids(scoring)
    kinds = kinds_among(scoring.members)
    row["members"] = [
        _score_columns(name, own, kinds, scoring.truth) | {"rows": scoring.rows}
        for name, own in scoring.members.items()
    ]
    return blend, row, scoring.truth[["user", "item"]].assign(prediction=predicted)


def leaderboard(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(["rmse", "model"], ignore_index=True)


def cv_table(folds: dict[str, list[dict[str, Any]]]) -> pd.DataFrame:
    """Mean and sample deviation over each model's folds, and then each fold's RMSE."""
    rows = []
    for name, scores in folds.items():
        table = pd.DataFrame(scores)
        row: dict[str, Any] = {"model": name}
        for key in "rmse", "mae":
            row |= {f"{key}_mean": table[key].mean(), f"{key}_std": table[key].std()}
        row["rows"] = f"{len(table)} folds of all ratings"
        rows.append(row | {f"fold{number}": rmse for number, rmse in enumerate(table["rmse"])})
    return pd.DataFrame(rows).sort_values(["rmse_mean", "model"], ignore_index=True)

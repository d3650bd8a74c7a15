"""Tables of scores. Every row says which ratings it was measured on."""

from typing import Any

import numpy as np
import pandas as pd

from blendrec import metrics
from blendrec.arrays import Floats
from blendrec.blend.base import BlendSettings, Columns, Members
from blendrec.blend.fitting import Blend, cross_validate, line_up
from blendrec.ids import Ids

COLUMNS = [
    *("model", "rmse", "mae", "seconds", "rmse_low", "rmse_high", "rows", "count", "family"),
    *("cpu_seconds", "coverage_90", "calibration_error", "best_member"),
    *("gain", "gain_low", "gain_high"),
]


def _errors(predicted: Floats, truth: pd.DataFrame) -> tuple[Floats, Any]:
    users = Ids.among(truth["user"]).indices(truth["user"])
    return predicted - truth["rating"].to_numpy(), users


def _scores(errors: Floats, users: Any, rmse: float) -> dict[str, Any]:
    margin = metrics.margin(errors, users)
    scores = {"rmse": rmse, "mae": float(np.abs(errors).mean()), "count": len(errors)}
    return scores | {"rmse_low": rmse - margin, "rmse_high": rmse + margin}


def _score_columns(name: str, own: Columns, truth: pd.DataFrame) -> dict[str, Any]:
    errors, users = _errors(own["prediction"], truth)
    row = {"model": name} | _scores(errors, users, metrics.rmse(errors))
    return row | ({"coverage_90": metrics.coverage(errors, own["std"])} if "std" in own else {})


def score_model(name: str, predictions: pd.DataFrame, truth: pd.DataFrame) -> dict[str, Any]:
    row = _score_columns(name, line_up({name: predictions}, truth)[name], truth)
    ratings = truth["rating"].to_numpy()
    return row | {"calibration_error": metrics.calibration_error(predictions, ratings)}


def blend_rows(settings: BlendSettings) -> str:
    return "holdout" if settings.fit_on == "holdout" else "out-of-fold"


def score_blend(
    members: Members, truth: pd.DataFrame, settings: BlendSettings
) -> tuple[dict[str, Any], Floats]:
    """The blend's row, and a prediction of each rating by weights that were fitted without it."""
    ratings = truth["rating"].to_numpy()
    scores, predicted = cross_validate(members, ratings, settings)
    errors, users = _errors(predicted, truth)
    best = min(members, key=lambda name: metrics.rmse(members[name]["prediction"] - ratings))
    rival = members[best]["prediction"] - ratings
    gain, margin = metrics.rmse(rival) - metrics.rmse(errors), metrics.margin(errors, users, rival)
    rows = blend_rows(settings)
    # The folds' squares are averaged: a mean of small folds' RMSEs would flatter the blend.
    row = {"model": "blend", "family": settings.method} | _scores(
        errors, users, metrics.rmse(scores)
    )
    row |= {"rows": f"{rows}, by {settings.folds}-fold CV repeated {settings.repeats} times"}
    row |= {
        "best_member": best,
        "gain": gain,
        "gain_low": gain - margin,
        "gain_high": gain + margin,
    }
    return row, predicted


def fit_and_score(
    members: Members, truth: pd.DataFrame, settings: BlendSettings
) -> tuple[Blend, dict[str, Any], Floats]:
    """The fitted blend, then `score_blend`'s results, with the members' rows under `members`."""
    row, predicted = score_blend(members, truth, settings)
    row["members"] = [
        _score_columns(name, own, truth) | {"rows": blend_rows(settings)}
        for name, own in members.items()
    ]
    return Blend.fit(members, truth["rating"].to_numpy(), settings), row, predicted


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

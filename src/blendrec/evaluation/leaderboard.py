"""Tables of scores. Every row says which ratings it was measured on."""

from typing import Any

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import numbered
from blendrec.data.kinds import KINDS, kinds_of
from blendrec.data.predictions import NOW, Columns, line_up
from blendrec.evaluation import metrics

ERRORS = ["rmse", "mae", "seconds", "rmse_low", "rmse_high", "rows", "count"]
FACTS = ["family", "cpu_seconds", "coverage_90", "calibration_error"]
GAINS = ["best_member", "gain", "gain_low", "gain_high"]
BY_KIND = [f"{figure}_{label}" for label in KINDS.values() for figure in ("rmse", "count")]
COLUMNS = ["model", *ERRORS, *FACTS, *GAINS, *BY_KIND, "rmse_now"]


def score_columns(name: str, own: Columns, kinds: Ints, truth: pd.DataFrame) -> dict[str, Any]:
    errors = own["prediction"] - truth["rating"].to_numpy()
    rmse, margin = metrics.rmse(errors), metrics.margin(errors, numbered(truth["user"]))
    row = {"model": name, "rmse": rmse, "mae": float(np.abs(errors).mean()), "count": len(errors)}
    row |= {"rmse_low": rmse - margin, "rmse_high": rmse + margin}
    if NOW + "prediction" in own:
        row["rmse_now"] = metrics.rmse(own[NOW + "prediction"] - truth["rating"].to_numpy())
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
    row = score_columns(name, own, kinds_of(own), truth)
    ratings = truth["rating"].to_numpy()
    return row | {"calibration_error": metrics.calibration_error(predictions, ratings)}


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

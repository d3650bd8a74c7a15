"""Tables of scores. Every row says which ratings it was measured on."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import numbered
from blendrec.data.kinds import KINDS, kinds_of
from blendrec.data.predictions import NOW, Columns, Tables, line_up
from blendrec.evaluation import metrics
from blendrec.evaluation.differences import Scores, rmse_differences

SHOWN = 12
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


def scores_of(
    predictions: Tables,
    facts: Mapping[str, Mapping[str, Any]],
    truth: pd.DataFrame,
    rows: str,
    blend: dict[str, Any],
    blended: pd.DataFrame | None,
) -> Scores:
    """Of the models that `facts` has more columns for, and of the blend, whose row is given.

    `blended` has its predictions, unless they are of other rows than `truth`.
    """
    scored = (score_model(x, predictions[x], truth) | {"rows": rows, **facts[x]} for x in facts)
    table = leaderboard([blend, *scored])
    paired = [name for name in table["model"] if name in facts or blended is not None]
    frames = ChainMap[str, Any]({"blend": blended}, predictions)  # type: ignore[arg-type]
    return Scores(table, rmse_differences(paired, frames, truth, rows))


def in_brief(table: pd.DataFrame) -> str:
    shown = table[["model", "rmse", "mae", "seconds", "rmse_now"]].dropna(axis="columns", how="all")
    if (table["count_known"] < table["count"]).any():
        by_kind = table[[f"rmse_{label}" for label in KINDS.values()]]
        shown = shown.join(by_kind.dropna(axis="columns", how="all"))
    return shown.head(SHOWN).round({"seconds": 1}).to_string(index=False)


def cv_table(folds: dict[str, list[dict[str, Any]]]) -> pd.DataFrame:
    """Mean and sample deviation over each model's folds, and then each fold's RMSE.

    A fold's `rows` may say more of how it was scored.
    """
    rows = []
    for name, scores in folds.items():
        table = pd.DataFrame(scores)
        row: dict[str, Any] = {"model": name}
        for key in "rmse", "mae":
            row |= {f"{key}_mean": table[key].mean(), f"{key}_std": table[key].std()}
        row["rows"] = f"{len(table)} folds of all ratings{scores[0].get('rows', '')}"
        rows.append(row | {f"fold{number}": rmse for number, rmse in enumerate(table["rmse"])})
    return pd.DataFrame(rows).sort_values(["rmse_mean", "model"], ignore_index=True)

"""The leaderboard and the cross-validation table."""

from collections.abc import Mapping

import pandas as pd

from blendrec.data.kinds import KINDS
from blendrec.data.predictions import Tables
from blendrec.evaluation.leaderboard import cv_table, leaderboard, score_model
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs

SHOWN = 12
TIMES = "seconds", "cpu_seconds"


def rank_models(
    predictions: Tables,
    records: Mapping[str, Json],
    truth: pd.DataFrame,
    blend: Json,
    blend_record: Json,
) -> Outputs:
    rows = [blend | {key: blend_record[key] for key in TIMES}]
    for name, record in records.items():
        row = score_model(name, predictions[name], truth)
        row |= {"rows": "holdout", "family": record["settings"]["family"]}
        rows.append(row | {key: record[f"model_{key}"] for key in TIMES})
    table = leaderboard(rows)
    shown = table[["model", "rmse", "mae", "seconds", "rmse_now"]].dropna(axis="columns", how="all")
    if (table["count_known"] < table["count"]).any():
        by_kind = table[[f"rmse_{label}" for label in KINDS.values()]]
        shown = shown.join(by_kind.dropna(axis="columns", how="all"))
    log.info("%s", shown.head(SHOWN).round({"seconds": 1}).to_string(index=False))
    return {"table": table}


def cross_validate(predictions: Mapping[str, Tables], truths: Tables) -> Outputs:
    scores: dict[str, list[Json]] = {}
    for fold, truth in truths.items():
        for name, table in predictions[fold].items():
            scores.setdefault(name, []).append(score_model(name, table, truth))
    return {"table": cv_table(scores)}

"""The paper's table and figure."""

from collections.abc import Sequence

import pandas as pd

from blendrec.data.predictions import Tables
from blendrec.evaluation.leaderboard import score_model
from blendrec.paper.figure import svg
from blendrec.paper.table import markdown, table_one
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs


def _scores(predictions: Tables, truth: pd.DataFrame) -> dict[str, Json]:
    return {
        name: score_model(name, table, truth) | {"rows": "holdout"}
        for name, table in predictions.items()
    }


def table(predictions: Tables, blends: Sequence[Json], truth: pd.DataFrame) -> Outputs:
    by_name = {(row["method"], row["subset"]): row for row in blends}
    rows = table_one(_scores(predictions, truth), by_name)
    log.info("%s", rows.drop(columns=["row", "rows"]).to_string(index=False, na_rep="not run"))
    return {"table": rows, "markdown": markdown(rows)}


def figure(points: list[Json], predictions: Tables, truth: pd.DataFrame) -> Outputs:
    scores = pd.DataFrame(_scores(predictions, truth).values())[["model", "rmse", "rows"]]
    rows = pd.DataFrame(points, columns=["series", "rank", "model"]).merge(scores, on="model")
    return {"table": rows.sort_values(["series", "rank"]), "figure": svg(rows)}

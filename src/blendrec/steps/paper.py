"""The paper's table and figure."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from blendrec.evaluation.leaderboard import score_model
from blendrec.paper.figure import write_figure
from blendrec.paper.table import markdown, table_one
from blendrec.runtime.progress import log
from blendrec.storage.files import atomic, read_json
from blendrec.storage.parquet import read_table, write_csv


def _scores(names: Sequence[str], inputs: Any) -> dict[str, dict[str, Any]]:
    truth = read_table(inputs.truth)
    return {
        name: score_model(name, read_table(path), truth) | {"rows": "holdout"}
        for name, path in zip(names, inputs.predictions, strict=True)
    }


def write_paper_table(names: Sequence[str], inputs: Any, outputs: Any) -> None:
    blends = {(row["method"], row["subset"]): row for row in map(read_json, inputs.blends)}
    table = table_one(_scores(names, inputs), blends)
    write_csv(table, outputs.table)
    with atomic(outputs.markdown) as partial:
        partial.write_text(markdown(table), encoding="utf-8")
    log.info("%s", table.drop(columns=["row", "rows"]).to_string(index=False, na_rep="not run"))


def draw_paper_figure(given: list[dict[str, Any]], inputs: Any, outputs: Any) -> None:
    points = pd.DataFrame(given, columns=["series", "rank", "model"])
    scores = _scores(list(points["model"]), inputs).values()
    points = points.join(pd.DataFrame(list(scores))[["rmse", "rows"]])
    write_csv(points.sort_values(["series", "rank"]), outputs.table)
    write_figure(points, outputs.figure)

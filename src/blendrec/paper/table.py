"""Table 1, with our scores beside the paper's."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from blendrec.paper.rows import BLENDS, MODELS

Score = Mapping[str, Any]


def table_one(models: Mapping[str, Score], blends: Mapping[tuple[str, str], Score]) -> pd.DataFrame:
    """Scores have `rmse` and `rows`. A row of the paper that has no score is left empty."""
    entries = [(name, *row, models.get(name)) for name, row in MODELS.items()]
    entries += [("/".join(key), *row, blends.get(key)) for key, row in BLENDS.items()]
    rows = []
    for name, label, paper, score in entries:
        ours, where = (score["rmse"], score["rows"]) if score else (float("nan"), "not run")
        rows.append((label, name, paper, ours, round(ours - paper, 5), where))
    return pd.DataFrame(rows, columns=["row", "name", "paper", "ours", "difference", "rows"])


def markdown(table: pd.DataFrame) -> str:
    lines = ["| Row | Name | Paper | Ours | Difference | Scored on |", "|---|---|--:|--:|--:|---|"]
    for label, name, paper, ours, difference, where in table.itertuples(index=False):
        scores = " | " if pd.isna(ours) else f"{ours:.5f} | {difference:+.5f}"
        lines.append(f"| {label} | `{name}` | {paper:.5f} | {scores} | {where} |")
    return "\n".join(lines) + "\n"

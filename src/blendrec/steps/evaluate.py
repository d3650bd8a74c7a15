"""The leaderboard and the cross-validation table."""

from collections.abc import Sequence
from typing import Any

from blendrec.data.kinds import KINDS
from blendrec.evaluation.leaderboard import cv_table, leaderboard, score_model
from blendrec.runtime.progress import log
from blendrec.storage.files import PathLike, read_json
from blendrec.storage.parquet import read_table, write_csv

SHOWN = 12


def write_leaderboard(names: Sequence[str], inputs: Any, out: PathLike) -> None:
    truth, rows = read_table(inputs.truth), []
    for name, path, record in zip(names, inputs.predictions, inputs.records, strict=True):
        facts = read_json(record)
        row = score_model(name, read_table(path), truth)
        row |= {"rows": "holdout", "family": facts["settings"]["family"]}
        row |= {key: facts[f"model_{key}"] for key in ("seconds", "cpu_seconds")}
        rows.append(row)
    facts = read_json(inputs.blend_record)
    rows.append(read_json(inputs.blend) | {key: facts[key] for key in ("seconds", "cpu_seconds")})
    table = leaderboard(rows)
    write_csv(table, out)
    shown = table[["model", "rmse", "mae", "seconds"]]
    if (table["count_known"] < table["count"]).any():
        by_kind = table[[f"rmse_{label}" for label in KINDS.values()]]
        shown = shown.join(by_kind.dropna(axis="columns", how="all"))
    shown = shown.head(SHOWN).round({"seconds": 1})
    log.info("%s", shown.to_string(index=False))


def write_cv(
    names: Sequence[str], predictions: Sequence[PathLike], truths: Sequence[PathLike], out: PathLike
) -> None:
    """`predictions` go fold by fold."""
    paths = iter(predictions)
    scores: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for truth in map(read_table, truths):
        for name in names:
            scores[name].append(score_model(name, read_table(next(paths)), truth))
    write_csv(cv_table(scores), out)

"""The HTML report."""

from pathlib import Path
from typing import Any

import pandas as pd

from blendrec.report.analysis import correlations
from blendrec.report.page import Results, render
from blendrec.storage.files import PathLike, atomic, read_json
from blendrec.storage.parquet import read_table, write_csv


def _read_csv(path: PathLike) -> pd.DataFrame:
    """A model may be named `NA` or `007`."""
    names = dict.fromkeys(["model", "best_member", "term"], str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def _job_name(record: PathLike) -> str:
    return Path(record).relative_to("results/records").with_suffix("").as_posix()


def write_report(settings: dict[str, Any], inputs: Any, outputs: Any) -> None:
    results = Results(
        name=settings["name"],
        summary=read_json(inputs.summary),
        split=settings["split"],
        members=settings["blend"]["members"],
        leaderboard=_read_csv(inputs.leaderboard),
        cv=_read_csv(inputs.cv[0]) if inputs.cv else None,
        weights=_read_csv(inputs.weights),
        ranking=_read_csv(inputs.ranking),
        records={_job_name(path): read_json(path) for path in inputs.records},
        needs=settings["needs"],
    )
    paths = dict(zip(settings["models"], inputs.predictions, strict=True), blend=inputs.blend)
    found = results.diagnose(
        lambda name: read_table(paths[name]),
        read_table(inputs.truth, ["rating"])["rating"].to_numpy(),
        with_blend=all(rows.startswith("holdout") for rows in results.leaderboard["rows"]),
    )
    write_csv(results.jobs(), outputs.jobs)
    write_csv(correlations(found.errors).reset_index(names=""), outputs.correlations)
    with atomic(outputs.page) as partial:
        partial.write_text(render(results, found), encoding="utf-8")

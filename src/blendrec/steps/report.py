"""The HTML report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from blendrec.data.predictions import Tables
from blendrec.report.analysis import correlations
from blendrec.report.page import Diagnosis, Results, render
from blendrec.steps.step import Json, Outputs
from blendrec.storage.files import read_json


def _read_csv(path: Path) -> pd.DataFrame:
    """A model may be named `NA` or `007`."""
    names = dict.fromkeys(["model", "other", "order", "best_member", "term"], str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def _job_name(record: Path) -> str:
    return record.relative_to("results/records").with_suffix("").as_posix()


def report(
    facts: Json,
    summary: Json,
    lists: Json,
    tables: Mapping[str, Path],
    records: Sequence[Path],
    predictions: Tables,
    truth: pd.DataFrame | None,
    templates: list[str],
) -> Outputs:
    """`facts` and `tables` are fields of `Results`. `templates` are hashes that rerun the job."""
    fields = facts | {name: _read_csv(path) for name, path in tables.items()}
    jobs = {_job_name(path): read_json(path) for path in sorted(records)}
    results = Results(summary=summary, lists=lists, records=jobs, **fields)
    found = Diagnosis()
    if truth is not None:
        with_blend = all(rows.startswith("holdout") for rows in fields["leaderboard"]["rows"])
        found = results.diagnose(predictions.__getitem__, truth["rating"].to_numpy(), with_blend)
    return {
        "jobs": results.jobs(),
        "correlations": correlations(found.errors).reset_index(names=""),
        "page": render(results, found),
    }

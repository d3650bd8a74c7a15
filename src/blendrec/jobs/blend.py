"""Fitting the blend, and writing the submission."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from blendrec import store
from blendrec.blend.base import BlendSettings, Members
from blendrec.blend.fitting import Blend, concatenate, line_up
from blendrec.files import PathLike, read_json, write_json
from blendrec.leaderboard import fit_and_score
from blendrec.progress import log
from blendrec.submission import write_submission
from blendrec.tables import read_table, write_csv, write_table


def read_members(
    names: Sequence[str], predictions: Sequence[PathLike], truths: Sequence[PathLike]
) -> tuple[Members, pd.DataFrame]:
    """Several splits' rows, one after another. `predictions` go split by split."""
    paths, tables = iter(predictions), [read_table(path) for path in truths]
    parts = [line_up({name: read_table(next(paths)) for name in names}, own) for own in tables]
    return concatenate(parts), pd.concat(tables, ignore_index=True)


def fit_blend(
    given: dict[str, Any], predictions: Sequence[PathLike], truths: Sequence[PathLike], outputs: Any
) -> None:
    settings = BlendSettings(**given)
    members, truth = read_members(settings.members, predictions, truths)
    blend, row, predicted = fit_and_score(members, truth, settings)
    log.info("blend: RMSE %.5f on the %s", row["rmse"], row["rows"])
    store.save(blend, outputs.fitted)
    write_csv(blend.blender.weights(), outputs.weights)
    write_table(truth[["user", "item"]].assign(prediction=predicted), outputs.predictions)
    write_json(row, outputs.score)


def submit(
    fitted: PathLike,
    predictions: Sequence[PathLike],
    queries: PathLike,
    layout: PathLike,
    outputs: Any,
) -> None:
    blend, keys = store.load(Blend, fitted), read_table(queries)
    frames = dict(zip(blend.members, map(read_table, predictions), strict=True))
    columns = blend.describe(line_up(frames, keys))
    write_table(keys[["user", "item"]].assign(**columns), outputs.predictions)
    header = read_json(layout)["kaggle_header"]
    write_submission(keys, columns["prediction"], header, outputs.submission)

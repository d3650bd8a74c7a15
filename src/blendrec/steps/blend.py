"""Fitting the blend, and writing the submission."""

from collections.abc import Sequence
from typing import Any

from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend, line_up
from blendrec.evaluation.leaderboard import HeldOut, fit_and_score
from blendrec.runtime.progress import log
from blendrec.storage import store
from blendrec.storage.files import PathLike, read_json, write_json
from blendrec.storage.parquet import read_table, write_csv, write_table
from blendrec.storage.submission import write_submission


def read_held_out(
    names: Sequence[str], predictions: Sequence[PathLike], truths: Sequence[PathLike], rows: str
) -> HeldOut:
    """Several splits' rows, one after another. `predictions` go split by split."""
    paths, splits = iter(predictions), []
    for truth in map(read_table, truths):
        frames = {name: read_table(next(paths)) for name in names}
        splits.append((line_up(frames, truth), truth))
    return HeldOut.of(splits, rows)


def fit_blend(given: dict[str, Any], inputs: Any, outputs: Any) -> None:
    settings = BlendSettings(**given["blend"])
    learning = read_held_out(settings.members, inputs.predictions, inputs.truths, given["rows"])
    scoring = None
    if inputs.scoring_truths:
        files = inputs.scoring_predictions, inputs.scoring_truths
        scoring = read_held_out(settings.members, *files, rows="holdout")
    blend, row, predicted = fit_and_score(learning, scoring, settings)
    log.info("blend: RMSE %.5f on the %s", row["rmse"], row["rows"])
    store.save(blend, outputs.fitted)
    write_csv(blend.weights(), outputs.weights)
    write_table(predicted, outputs.predictions)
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

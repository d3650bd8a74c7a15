"""Fitting the blend, and making the submission."""

from collections.abc import Mapping

import pandas as pd

from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend
from blendrec.blend.scoring import HeldOut, fit_and_score
from blendrec.data.predictions import Tables, line_up
from blendrec.runtime.progress import Stopwatch, log
from blendrec.steps.step import Json, Outputs
from blendrec.storage.submission import Submission


def fit_blend(
    settings: BlendSettings,
    rows: str,
    predictions: Mapping[str, Tables],
    truths: Tables,
    scoring_predictions: Mapping[str, Tables],
    scoring_truths: Tables,
) -> Outputs:
    watch = Stopwatch()
    learning = HeldOut.of(predictions, truths, rows)
    scoring = HeldOut.of(scoring_predictions, scoring_truths, "holdout") if scoring_truths else None
    blend, score, predicted = fit_and_score(learning, scoring, settings)
    log.info("blend: RMSE %.5f on the %s", score["rmse"], score["rows"])
    outputs = {"fitted": blend, "weights": blend.weights(), "predictions": predicted}
    return outputs | {"score": score, "record": watch.record()}


def submit(
    blend: Blend,
    predictions: Tables,
    queries: pd.DataFrame,
    layout: Json,
    sample: pd.DataFrame | None,
) -> Outputs:
    """`layout` is that of the `sample`, if there is one, and otherwise that of the queries."""
    columns = blend.predict(line_up(predictions, queries))
    if sample is None:
        submission = Submission.of(queries, columns["prediction"], layout["kaggle_header"])
    else:
        chosen = columns["prediction"][sample["row"]]
        submission = Submission(sample.drop(columns="row"), chosen, **layout)
    return {"predictions": queries[["user", "item"]].assign(**columns), "submission": submission}

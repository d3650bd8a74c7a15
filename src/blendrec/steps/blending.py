"""Fitting the blend, and making the submission."""

from collections.abc import Mapping

import pandas as pd

from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend
from blendrec.blend.scoring import HeldOut, fit_and_score
from blendrec.data.predictions import Tables, line_up
from blendrec.runtime.progress import log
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
    learning = HeldOut.of(predictions, truths, rows)
    scoring = HeldOut.of(scoring_predictions, scoring_truths, "holdout") if scoring_truths else None
    blend, score, predicted = fit_and_score(learning, scoring, settings)
    log.info("blend: RMSE %.5f on the %s", score["rmse"], score["rows"])
    return {"fitted": blend, "weights": blend.weights(), "predictions": predicted, "score": score}


def submit(blend: Blend, predictions: Tables, queries: pd.DataFrame, layout: Json) -> Outputs:
    columns = blend.predict(line_up(predictions, queries))
    return {
        "predictions": queries[["user", "item"]].assign(**columns),
        "submission": Submission(queries, columns["prediction"], layout["kaggle_header"]),
    }

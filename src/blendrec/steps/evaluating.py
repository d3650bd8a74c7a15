"""The leaderboards of the holdout and of a test file, and the cross-validation table."""

from collections.abc import Mapping

import pandas as pd

from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend
from blendrec.blend.scoring import HeldOut, score_blend, score_fitted, score_test
from blendrec.data.predictions import Tables, line_up
from blendrec.evaluation.leaderboard import cv_table, in_brief, score_model, scores_of
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs


def _times(record: Json) -> Json:
    return {key: record.get(f"model_{key}") for key in ("seconds", "cpu_seconds")}


def rank_models(
    predictions: Tables,
    records: Mapping[str, Json],
    families: Mapping[str, str],
    truth: pd.DataFrame,
    blend: Json,
    blend_record: Json,
    blended: pd.DataFrame | None,
) -> Outputs:
    facts = {name: {"family": own} | _times(records[name]) for name, own in families.items()}
    scores = scores_of(predictions, facts, truth, "holdout", blend | _times(blend_record), blended)
    log.info("%s", in_brief(scores.table))
    return scores._asdict()


def rank_on_test(
    predictions: Tables, families: Mapping[str, str], blend: Blend, truth: pd.DataFrame, about: Json
) -> Outputs:
    scores, blended = score_test(blend, predictions, families, truth, about["rows"])
    log.info("On the %s:\n%s", about["rows"], in_brief(scores.table))
    return scores._asdict() | {"predictions": blended}


def _blend_on_fold(fold: HeldOut, inner: HeldOut | None, settings: BlendSettings) -> Json:
    """Other folds' members were fitted on this fold's ratings, so no weight comes from those."""
    if inner is None:
        row, _ = score_blend(fold, settings.model_copy(update={"repeats": 1}))
        return row | {"rows": f", by {settings.folds}-fold CV within each"}
    row, _ = score_fitted(Blend.fit(inner.members, inner.ratings, settings), fold)
    return row | {"rows": ", by weights from inside each one's training rows"}


def cross_validate(
    predictions: Mapping[str, Tables],
    truths: Tables,
    blend: BlendSettings | None,
    inner_predictions: Mapping[str, Tables],
    inner_truths: Tables,
) -> Outputs:
    """All go by fold. The inner rows are there if the blend cannot learn on a fold's own."""
    scores: dict[str, list[Json]] = {}
    for fold, truth in truths.items():
        for name, table in predictions[fold].items():
            scores.setdefault(name, []).append(score_model(name, table, truth))
        if blend is None:
            continue
        members, inner = {name: predictions[fold][name] for name in blend.members}, None
        if (own := inner_truths.get(fold)) is not None:
            inner = HeldOut(line_up(inner_predictions[fold], own), own, "inner")
        held = HeldOut(line_up(members, truth), truth, fold)
        scores.setdefault("blend", []).append(_blend_on_fold(held, inner, blend))
    return {"table": cv_table(scores)}

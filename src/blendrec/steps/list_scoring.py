"""Scoring lists on held-out events, and showing a few."""

import json
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.scoring import Judges, lists_of, ranking_scores, score_test_lists
from blendrec.blend.lists.top import Lister, Predict
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.data.splits import SplitSettings, ranking_rows_in_words
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.shortlists import values_at
from blendrec.models.predictor import Predictor
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.likes import like_threshold
from blendrec.runtime.progress import log
from blendrec.serving.catalogue import titles_of
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import item_features
from blendrec.steps.step import Json, Outputs, PairTable

MANY_REPEATS = 0.1
SHOWN_USERS, SHOWN_ITEMS = 5, 10


def _report(table: pd.DataFrame, lister: Lister, held_out: Relevant) -> None:
    if len(table):
        brief = table[["order", "ndcg", "recall", "coverage", "users", "ndcg_new", "users_new"]]
        text = brief.to_string(index=False, na_rep="")
        log.info("Lists of %d, on the %s:\n%s", table["n"][0], table["rows"][0], text)
    else:
        log.info("No held-out item is both new to its user and liked, so no list is scored.")
    share = held_out.are_repeats(lister.histories).mean() if len(held_out) else 0
    if share >= MANY_REPEATS and not lister.panel.repeats:
        log.warning(
            "%.0f%% of the held-out pairs repeat what the user already had. Lists leave those out, "
            "and the scores ignore them. To recommend them, set `recommend.repeats` (--repeats).",
            100 * share,
        )


def _shown(
    lister: Lister,
    predict: Predict | None,
    judges: Judges,
    data: Dataset,
    titles: pd.DataFrame | None,
) -> list[Json]:
    """The first few users of the sample, who are not chosen by their luck."""
    asked, items = judges.first(SHOWN_USERS).known, data.listed["item"]
    named = None if titles is None else titles_of(items, titles)
    lists = lists_of(lister, predict, asked, SHOWN_ITEMS)
    lists = lists.with_values(values_at(asked.items, lists))

    def names(indices: np.ndarray) -> list[str]:
        return [(named and named.index[own]) or items.index[own] for own in indices]

    shown = []
    for row, user in enumerate(asked.users):
        history, own = lister.histories.pattern.take(np.array([user])), lists.take(np.array([row]))
        shown.append(
            {
                "user": data.listed["user"].index[user],
                "count": len(history.columns),
                "history": names(history.columns[:SHOWN_ITEMS]),
                "list": names(own.columns),
                "found": (own.values > 0).tolist(),
            }
        )
    return shown


def score_ranking(
    blend: ListBlend | None,
    rankers: Mapping[str, FittedRanker],
    others: Mapping[str, FittedRanker],
    histories: Histories,
    features: BuiltStage | None,
    repeats: bool,
    held_out: Relevant,
    members: Mapping[str, Predictor],
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    titles: pd.DataFrame | None,
    train: pd.DataFrame,
    extra: PairTable,
    split: SplitSettings,
    like: float | None,
    n: int,
) -> Outputs:
    """The rating blend's weights have seen the held-out ratings, so its members' mean stands in."""
    data, predict, liked = Dataset.of(train, extra, tables=tables), None, None
    rows = ranking_rows_in_words(train, split)
    if members:
        predict = partial(Ensemble.of(members, stages).average, error=data.train.spread)
        liked = like_threshold(data.train.values, like)
    panel = Panel.of(rankers, histories, item_features(features), repeats)
    lister = Lister(histories, panel, blend or ListBlend.of_one(), liked)
    judges = Judges.of(lister, held_out)
    scores = ranking_scores(lister, predict, panel.rankers | dict(others), judges, n, rows)
    _report(scores.table, lister, held_out)
    summary = {
        "blend": lister.blend.describe(),
        "table": json.loads(scores.table.to_json(orient="records")),
        "shown": _shown(lister, predict, judges, data, titles),
    }
    return scores._asdict() | {"summary": summary}


def score_on_test(
    blend: ListBlend | None,
    rankers: Mapping[str, FittedRanker],
    others: Mapping[str, FittedRanker],
    histories: Histories,
    features: BuiltStage | None,
    repeats: bool,
    rating_blend: Blend | None,
    members: Mapping[str, Predictor],
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    train: pd.DataFrame,
    extra: PairTable,
    truth: pd.DataFrame,
    about: Json,
    like: float | None,
    n: int,
) -> Outputs:
    """The lists of the saved model, and of the rankers that it does not hold."""
    data, predict, liked = Dataset.of(train, extra, tables=tables), None, None
    if rating_blend:
        predict = partial(Ensemble.of(members, stages).blended, rating_blend)
        liked = like_threshold(data.train.values, like)
    panel = Panel.of(rankers, histories, item_features(features), repeats)
    lister = Lister(histories, panel, blend or ListBlend.of_one(), liked)
    held_out = Relevant.of(truth, data.listed["user"], data.listed["item"])
    scored = panel.rankers | dict(others)
    scores = score_test_lists(lister, predict, scored, held_out, n, about["rows"])
    _report(scores.table, lister, held_out)
    return scores._asdict()

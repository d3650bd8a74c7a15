"""Scoring lists on held-out events, and showing a few."""

import json
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.scoring import Judges, lists_of, ranking_table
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


def _report_repeats(held_out: Relevant, histories: Histories) -> None:
    share = held_out.are_repeats(histories).mean() if len(held_out) else 0
    if share >= MANY_REPEATS:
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
        rows += f" above {liked:g}"
    panel = Panel.of(rankers, histories, item_features(features), repeats)
    lister = Lister(histories, panel, blend or ListBlend.of_one(), liked)
    judges = Judges.of(lister, held_out)
    table = ranking_table(lister, predict, panel.rankers | dict(others), judges, n, rows)
    brief = table[["order", "ndcg", "recall", "coverage", "users", "ndcg_new", "users_new"]]
    log.info("Lists of %d, on the %s:\n%s", n, rows, brief.to_string(index=False, na_rep=""))
    if not repeats:
        _report_repeats(held_out, histories)
    summary = {
        "blend": lister.blend.describe(),
        "table": json.loads(table.to_json(orient="records")),
        "shown": _shown(lister, predict, judges, data, titles),
    }
    return {"table": table, "summary": summary}

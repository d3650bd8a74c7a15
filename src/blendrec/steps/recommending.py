"""The recommender, its lists, and their quality."""

from collections.abc import Mapping
from functools import partial
from typing import cast

import pandas as pd

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.models.predictor import Predictor
from blendrec.rankers.quality import ranking_table
from blendrec.rankers.settings import Order, PickerSettings
from blendrec.rankers.similar import SimilarItems
from blendrec.rankers.top import Ranker
from blendrec.reading.conventions import Conventions
from blendrec.runtime.progress import log
from blendrec.serving.answers import list_tables, similar_table
from blendrec.serving.catalogue import Catalogue, titles_of
from blendrec.serving.recommender import Recommender
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import Features
from blendrec.steps.step import Json, Outputs, PairTable

ITEMS_AT_ONCE = 50_000


def _similar(data: Dataset, features: BuiltStage | None) -> SimilarItems:
    items = cast(Features, features.stage).items if features else None
    return SimilarItems.fit(data.listed_known, items.exact if items and items.names else None)


def assemble(
    summary: Json,
    titles: pd.DataFrame | None,
    blend: Blend,
    score: Json,
    members: Mapping[str, Predictor],
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    features: BuiltStage | None,
    train: pd.DataFrame,
    extra: PairTable,
    picker: PickerSettings,
) -> Outputs:
    data = Dataset.of(train, extra, tables=tables)
    users, items = data.listed["user"], data.listed["item"]
    names = None if titles is None else titles_of(items, titles)
    catalogue = Catalogue(users, items, names, Conventions(**summary["conventions"]))
    ensemble, similar = Ensemble.of(members, stages), _similar(data, features)
    ranker = Ranker.fit(picker, data, similar)
    return {"published": Recommender(catalogue, ensemble, blend, score, ranker, similar)}


def all_lists(model: Recommender, n: int, order: Order) -> Outputs:
    blocks = list_tables(model.catalogue, model.ranker, model.predict_indices, None, n, order)
    return {"published": blocks}


def all_similar(model: Recommender, n: int) -> Outputs:
    ids = model.catalogue.items.index.to_series()
    blocks = (ids.iloc[at : at + ITEMS_AT_ONCE] for at in range(0, len(ids), ITEMS_AT_ONCE))
    tables = (similar_table(model.catalogue, model.similar_items, own, n) for own in blocks)
    return {"published": tables}


def score_ranking(
    members: Mapping[str, Predictor],
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    features: BuiltStage | None,
    train: pd.DataFrame,
    extra: PairTable,
    truth: pd.DataFrame,
    picker: PickerSettings,
    n: int,
) -> Outputs:
    """The blend's weights were fitted on the held-out ratings, so the members' mean stands in."""
    data = Dataset.of(train, extra, tables=tables)
    ranker = Ranker.fit(picker, data, _similar(data, features))
    predict = partial(Ensemble.of(members, stages).average, error=data.train.spread)
    table = ranking_table(ranker, predict, data.listed_pairs(truth), truth["rating"].to_numpy(), n)
    log.info("%s", table.drop(columns="rows").to_string(index=False))
    return {"table": table}

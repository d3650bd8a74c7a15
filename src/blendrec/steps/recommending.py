"""The recommender and its lists."""

from collections.abc import Mapping

import pandas as pd

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.top import Lister
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.models.predictor import Predictor
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.likes import like_threshold
from blendrec.rankers.settings import Order
from blendrec.rankers.similar.table import SimilarItems
from blendrec.reading.conventions import Conventions
from blendrec.serving.answers import Wish, list_tables, similar_table
from blendrec.serving.catalogue import Catalogue, titles_of
from blendrec.serving.labels import labels_of
from blendrec.serving.recommender import Recommender
from blendrec.stages.base import BuiltStage
from blendrec.steps.ranking import item_features
from blendrec.steps.step import Json, Outputs, PairTable

ITEMS_AT_ONCE = 50_000


def assemble(
    summary: Json,
    titles: pd.DataFrame | None,
    blend: Blend | None,
    score: Json,
    members: Mapping[str, Predictor],
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    train: pd.DataFrame,
    extra: PairTable,
    list_blend: ListBlend | None,
    rankers: Mapping[str, FittedRanker],
    histories: Histories,
    features: BuiltStage | None,
    repeats: bool,
    like: float | None,
) -> Outputs:
    """Events have no `blend` and no `members`, and their `score` is that of the lists."""
    data, described = Dataset.of(train, extra, tables=tables), item_features(features)
    users, items = data.listed["user"], data.listed["item"]
    names = None if titles is None else titles_of(items, titles)
    liked = like_threshold(data.train.values, like) if blend else None
    ratings = data.train.by_user if blend else None
    labels = labels_of(tables["item"], items) if "item" in tables else {}
    conventions = Conventions(**summary["conventions"])
    panel = Panel.of(rankers, histories, described, repeats)
    model = Recommender(
        catalogue=Catalogue(users, items, names, conventions, labels=labels),
        ensemble=Ensemble.of(members, stages),
        blend=blend,
        score=score if blend else {"lists": score["table"]},
        lister=Lister(histories, panel, list_blend or ListBlend.of_one(), liked),
        similar_items=SimilarItems.fit(data.listed_known, ratings, described),
    )
    return {"published": model}


def all_lists(model: Recommender, n: int, order: Order) -> Outputs:
    wish = Wish(n, order)
    return {"published": list_tables(model.catalogue, model.lister, model.rater, None, wish)}


def all_similar(model: Recommender, n: int) -> Outputs:
    ids = model.catalogue.items.index.to_series()
    blocks = (ids.iloc[at : at + ITEMS_AT_ONCE] for at in range(0, len(ids), ITEMS_AT_ONCE))
    tables = (similar_table(model.catalogue, model.similar_items, own, n) for own in blocks)
    return {"published": tables}

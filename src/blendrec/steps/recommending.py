"""The recommender and its lists."""

from collections.abc import Mapping

import pandas as pd

from blendrec.blend.fitting import Blend
from blendrec.blend.lists.blend import ListBlend
from blendrec.data.attributes import Attributes
from blendrec.data.histories import Histories
from blendrec.models.predictor import Predictor
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.settings import Order
from blendrec.reading.conventions import Conventions
from blendrec.serving.answers import Wish, as_table, list_arrays, similar_arrays
from blendrec.serving.parts import Blends, Fits, Material
from blendrec.serving.recommender import Recommender
from blendrec.serving.rows.training import Recipe
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import item_features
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
    recipe: Json,
) -> Outputs:
    """Events have no `blend` and no `members`, and their `score` is that of the lists."""
    score = score if blend else {"lists": score["table"]}
    model = Recommender.of(
        Material(train, extra, tables, titles, Conventions(**summary["conventions"])),
        Recipe(**recipe),
        Fits(members, stages, rankers, histories, item_features(features)),
        Blends(blend, list_blend or ListBlend.of_one(), score),
        repeats,
    )
    return {"published": model.with_ready_lists()}


def all_lists(model: Recommender, n: int, order: Order) -> Outputs:
    return {"published": map(as_table, list_arrays(model, None, Wish(n, order)))}


def all_similar(model: Recommender, n: int) -> Outputs:
    ids = model.catalogue.items.strings
    blocks = (ids[at : at + ITEMS_AT_ONCE] for at in range(0, len(ids), ITEMS_AT_ONCE))
    return {"published": (as_table(similar_arrays(model, own, n)) for own in blocks)}

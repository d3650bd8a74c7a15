"""Fitting the members once more, on all rows so far. Both blends keep their weights."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from blendrec.data.dataset import Dataset
from blendrec.data.ids import pair_keys
from blendrec.models import FAMILIES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor
from blendrec.rankers.base import FittedRanker
from blendrec.runtime.progress import Progress
from blendrec.serving.parts import Blends, Fits, Material, Parts
from blendrec.serving.rows.log import stacked_tables
from blendrec.serving.rows.news import Keyed, news
from blendrec.serving.rows.training import Recipe, Training
from blendrec.serving.rows.waiting import PLACE, Waiting
from blendrec.stages.base import BuiltStage, StageParams
from blendrec.stages.features.stage import FeaturesParams, item_features


def _rows_so_far(training: Training, waiting: Waiting) -> pd.DataFrame:
    table, log = training.rows.table(), waiting.for_saving().saved
    if log is None:
        return table
    later = log.table()
    return stacked_tables([table[~table.index.isin(later[PLACE])], later])


def all_rows(
    training: Training, waiting: Waiting, columns: dict[str, Any] | None
) -> tuple[pd.DataFrame, int]:
    """With these arriving ones, by user and item; and how many of them are news."""
    table, count = _rows_so_far(training, waiting), 0
    if columns is not None:
        before, now = len(table), waiting.now(training, columns)
        table = stacked_tables([table, pd.DataFrame(columns)])
        users, items = table["user"].array, table["item"].array
        keyed = Keyed.of(pair_keys(users.codes, items.codes, len(items.categories)), table)
        old, new = keyed.take(np.arange(before)), keyed.take(np.arange(before, len(table)))
        found = news(old, new, training.are_events, now)
        if now is not None:
            table.loc[before:, "timestamp"] = np.nan_to_num(new.times, nan=now)
        standing = np.flatnonzero(~np.isin(np.arange(before), found.replaced))
        table, count = table.take(np.append(standing, before + found.rows)), len(found.rows)
    return table.sort_values(["user", "item"], kind="stable", ignore_index=True), count


def _fits(parts: Parts, data: Dataset, recipe: Recipe) -> Fits:
    built: dict[str, BuiltStage] = {}

    def stage(params: StageParams) -> BuiltStage:
        if params.key() not in built:
            built[params.key()] = BuiltStage.build(params, data)
        return built[params.key()]

    members = {}
    for name, member in parts.ensemble.members.items():
        params = FAMILIES[member.family].load().Params.model_validate(recipe.models[name])
        wanted = params.stages_for(bool(data.tables)).items()
        context = Context(Progress(name), {key: stage(own).stage for key, own in wanted})
        members[name] = Predictor.fit(member.family, params.quicker(), data.train, context)
    stages = {key: built[key] for own in members.values() for key in own.stage_keys.values()}
    features = item_features(stage(FeaturesParams())) if "item" in data.tables else None
    rankers = {
        name: FittedRanker.fit(name, own.family, recipe.rankers[name], data.histories, features)
        for name, own in parts.lister.panel.rankers.items()
    }
    return Fits(members, stages, rankers, data.histories, features)


def refitted[P: Parts](parts: P, read: Material, news_count: int) -> P:
    before = parts.training
    assert before is not None
    data = Dataset.of(read.train, read.extra, before.recipe.includes_queries, read.tables)
    fits, repeats = _fits(parts, data, before.recipe), parts.lister.panel.repeats
    blends = Blends(parts.blend, parts.lister.blend, parts.score)
    found = type(parts).of(read, before.recipe, fits, blends, repeats)
    assert found.training is not None
    arrived = before.arrived + parts.waiting.count + news_count
    return replace(found, training=replace(found.training, count=before.count, arrived=arrived))

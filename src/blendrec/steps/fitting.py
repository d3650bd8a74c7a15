"""Building a shared stage, and fitting one model on one split."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.predictions import DATED, NOW, blended, prediction_table
from blendrec.models import FAMILIES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor, in_blocks
from blendrec.runtime.progress import Progress, Stopwatch
from blendrec.stages import STAGES
from blendrec.stages.base import BuiltStage, Stage
from blendrec.steps.step import Outputs, PairTable


def build_stage(
    stage: str,
    params: object,
    includes_queries: bool,
    tables: Mapping[str, Attributes],
    train: pd.DataFrame,
    extra: PairTable,
) -> Outputs:
    checked = STAGES[stage].load().Params.model_validate(params)
    data = Dataset.of(train, extra, includes_queries, tables)
    return {"folder": BuiltStage.build(checked, data)}


def _predicted(
    model: Predictor,
    data: Dataset,
    stages: Mapping[str, Stage],
    target: pd.DataFrame,
    also_as_now: bool,
) -> pd.DataFrame:
    pairs = replace(data.pairs(target), stages={name: stages[name] for name in model.stage_keys})
    columns = in_blocks(model.predict, pairs)
    if also_as_now and DATED in columns:
        again = in_blocks(model.predict, replace(pairs, as_now=True))
        columns |= {NOW + key: own for key, own in again.items() if blended(key)}
    return prediction_table(target, columns)


def fit_model(
    label: str,
    family: str,
    params: object,
    keep: bool,
    held_out: bool,
    train: pd.DataFrame,
    extra: PairTable,
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    target: pd.DataFrame | None,
) -> Outputs:
    """Its record gets the time of fitting and predicting, and the learning curve.

    A model that reads times also predicts a `held_out` target as if each row's time were now.
    """
    checked = FAMILIES[family].load().Params.model_validate(params)
    data = Dataset.of(train, extra, tables=tables)
    context = Context(Progress(label), {name: built.stage for name, built in stages.items()})
    watch = Stopwatch()
    model = Predictor.fit(family, checked, data.train, context)
    table = None if target is None else _predicted(model, data, context.stages, target, held_out)
    record = watch.record() | {"curve": context.progress.curve}
    return {"predictions": table, "fitted": model if keep else None, "record": record}


def predict(
    model: Predictor,
    train: pd.DataFrame,
    extra: PairTable,
    stages: Mapping[str, BuiltStage],
    tables: Mapping[str, Attributes],
    target: pd.DataFrame,
) -> Outputs:
    """Further pairs, by a model that was fitted on these rows."""
    data = Dataset.of(train, extra, tables=tables)
    own = {name: built.stage for name, built in stages.items()}
    return {"predictions": _predicted(model, data, own, target, also_as_now=False)}

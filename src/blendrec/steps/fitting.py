"""Building a shared stage, and fitting one model on one split."""

import time
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.kinds import Kind, kinds_of
from blendrec.data.predictions import DATED, NOW, blended
from blendrec.models import FAMILIES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor, in_blocks
from blendrec.runtime.progress import Progress
from blendrec.stages import STAGES
from blendrec.stages.base import BuiltStage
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
    started, cpu_started = time.perf_counter(), time.process_time()
    model, table = Predictor.fit(family, checked, data.train, context), None
    if target is not None:
        asked = {name: context.stages[name] for name in model.stage_keys}
        pairs = replace(data.pairs(target), stages=asked)
        columns = in_blocks(model.predict, pairs)
        if held_out and DATED in columns:
            again = in_blocks(model.predict, replace(pairs, as_now=True))
            columns |= {NOW + key: own for key, own in again.items() if blended(key)}
        table = target[["user", "item"]].assign(**columns, known=kinds_of(columns) == Kind.KNOWN)
    record = {
        "model_seconds": time.perf_counter() - started,
        "model_cpu_seconds": time.process_time() - cpu_started,
        "curve": context.progress.curve,
    }
    return {"predictions": table, "fitted": model if keep else None, "record": record}

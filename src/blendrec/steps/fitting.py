"""Building a shared stage, and fitting one model on one split."""

import time
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from blendrec.data.dataset import Dataset
from blendrec.data.kinds import Kind, kinds_of
from blendrec.models import FAMILIES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor, in_blocks
from blendrec.runtime.progress import Progress
from blendrec.stages import STAGES
from blendrec.stages.base import BuiltStage
from blendrec.steps.step import Outputs, PairTable


def build_stage(
    stage: str, params: object, includes_queries: bool, train: pd.DataFrame, extra: PairTable
) -> Outputs:
    checked = STAGES[stage].load().Params.model_validate(params)
    return {"folder": BuiltStage.build(checked, Dataset.of(train, extra, includes_queries))}


def fit_model(
    label: str,
    family: str,
    params: object,
    keep: bool,
    train: pd.DataFrame,
    extra: PairTable,
    stages: Mapping[str, BuiltStage],
    target: PairTable | None,
) -> Outputs:
    """Its record gets the time of fitting and predicting, and the learning curve."""
    checked = FAMILIES[family].load().Params.model_validate(params)
    data = Dataset.of(train, extra)
    context = Context(Progress(label), {name: built.stage for name, built in stages.items()})
    started, cpu_started = time.perf_counter(), time.process_time()
    model, table = Predictor.fit(family, checked, data.train, context), None
    if target is not None:
        asked = {name: context.stages[name] for name in model.stage_keys}
        columns = in_blocks(model.predict, replace(data.pairs(target), stages=asked))
        table = target.assign(**columns, known=kinds_of(columns) == Kind.KNOWN)
    record = {
        "model_seconds": time.perf_counter() - started,
        "model_cpu_seconds": time.process_time() - cpu_started,
        "curve": context.progress.curve,
    }
    return {"predictions": table, "fitted": model if keep else None, "record": record}

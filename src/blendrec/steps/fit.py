"""Building a shared stage, and fitting one model on one split."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from blendrec.data.dataset import Dataset
from blendrec.models import FAMILIES, STAGES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor
from blendrec.runtime.progress import Progress
from blendrec.storage import store
from blendrec.storage.files import PathLike
from blendrec.storage.parquet import read_table, write_table


def read_dataset(train: PathLike, extra: PathLike, covers_targets: bool = False) -> Dataset:
    return Dataset.of(read_table(train), read_table(extra), covers_targets)


def build_stage(settings: dict[str, Any], train: PathLike, extra: PathLike, out: PathLike) -> None:
    params = STAGES[settings["stage"]].load().Params(**settings["params"])
    store.save(read_dataset(train, extra, settings["covers_targets"]).build(params), out)


def fit_model(
    label: str,
    settings: dict[str, Any],
    data: Dataset,
    stage_folders: Sequence[PathLike],
    target: PathLike,
    predictions: PathLike,
    fitted: PathLike,
) -> dict[str, Any]:
    """Returns the time of fitting and predicting, and the learning curve."""
    params = FAMILIES[settings["family"]].load().Params(**settings["params"])
    stages = {
        key: store.load(STAGES[stage.stage].load(), folder)
        for (key, stage), folder in zip(params.stages().items(), stage_folders, strict=True)
    }
    keys, context = read_table(target, ["user", "item"]), Context(Progress(label), stages)
    started, cpu_started = time.perf_counter(), time.process_time()
    model = Predictor.fit(settings["family"], params, data.train, context)
    table = data.predictions(model, keys, stages.get("pattern"))
    facts = {
        "model_seconds": time.perf_counter() - started,
        "model_cpu_seconds": time.process_time() - cpu_started,
        "curve": context.progress.curve,
    }
    write_table(table, predictions)
    if settings["keep"]:
        model.save(fitted)
    Path(fitted).mkdir(parents=True, exist_ok=True)
    return facts

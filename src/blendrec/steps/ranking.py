"""Indexing a split's events, and fitting one ranker on them."""

from collections.abc import Mapping
from typing import cast

import pandas as pd

from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.sparse import Rows
from blendrec.rankers import RANKERS
from blendrec.rankers.base import FittedRanker
from blendrec.runtime.memory import require_memory
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import Features
from blendrec.steps.step import Outputs, PairTable


def item_features(built: BuiltStage | None) -> Rows | None:
    items = cast(Features, built.stage).items if built else None
    return items.exact if items and items.names else None


def index_events(
    train: pd.DataFrame, extra: PairTable, tables: Mapping[str, Attributes], truth: pd.DataFrame
) -> Outputs:
    """Fits read `histories`; only learning a blend and scoring read `held_out`."""
    data = Dataset.of(train, extra, tables=tables)
    held_out = Relevant.of(truth, data.listed["user"], data.listed["item"])
    return {"histories": data.histories, "held_out": held_out}


def fit_ranker(
    name: str, family: str, params: object, train: Histories, features: BuiltStage | None
) -> Outputs:
    kind = RANKERS[family].load()
    checked = kind.Params.model_validate(params)
    require_memory(f"The ranker {name}", checked.cost(train.shape).bytes, train.shape)
    return {"fitted": FittedRanker(family, kind.fit(checked, train, item_features(features)))}

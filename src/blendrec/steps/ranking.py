"""Indexing a split's events, and fitting one ranker on them."""

from collections.abc import Mapping

import pandas as pd

from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.evaluation.relevant import Relevant
from blendrec.rankers.base import FittedRanker
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import item_features
from blendrec.steps.step import Outputs, PairTable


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
    return {"fitted": FittedRanker.fit(name, family, params, train, item_features(features))}

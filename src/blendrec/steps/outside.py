"""Handing a split to another program, and taking its predictions back."""

import numpy as np
import pandas as pd

from blendrec.data.dataset import Dataset
from blendrec.data.ids import stack_pairs
from blendrec.data.joins import pair_in_words, rows_in
from blendrec.data.predictions import prediction_table
from blendrec.errors import BlendrecError
from blendrec.reading.conventions import Conventions
from blendrec.reading.options import FileOptions
from blendrec.reading.predictions import read_predictions
from blendrec.steps.step import Json, Outputs


def export(train: pd.DataFrame, target: pd.DataFrame) -> Outputs:
    return {"train": train, "pairs": target.drop(columns="id", errors="ignore")}


def _values(file: str, split: str, given: pd.DataFrame, target: pd.DataFrame) -> np.ndarray:
    """Further pairs are refused too: a fit for another split has seen this one's ratings."""
    rows = rows_in(given, target)
    absent, further = np.flatnonzero(rows < 0), np.setdiff1d(np.arange(len(given)), rows)
    problems = []
    if len(absent):
        problems.append(f"lacks {len(absent):,}, such as {pair_in_words(target, absent[0])}")
    if len(further):
        problems.append(f"has {len(further):,} more, such as {pair_in_words(given, further[0])}")
    if problems:
        raise BlendrecError(
            f"{file} must predict the {len(target):,} pairs of results/export/{split}/"
            f"pairs.parquet. It {'; and it '.join(problems)}. If the data or `split` has changed, "
            "export and fit again."
        )
    return given["prediction"].to_numpy()[rows]


def take(
    split: str,
    sources: list[str],
    options: FileOptions,
    summary: Json,
    train: pd.DataFrame,
    target: pd.DataFrame,
) -> Outputs:
    given = read_predictions(sources[0], options, Conventions(**summary["conventions"]))
    data = Dataset.of(train, stack_pairs([]))
    pairs, values = data.pairs(target), _values(sources[0], split, given, target)
    columns = {
        "prediction": values.clip(*data.train.limits).astype(np.float32),
        "support_user": data.train.user_counts[pairs.users],
        "support_item": data.train.item_counts[pairs.items],
    }
    return {"predictions": prediction_table(target, columns), "record": {}}

"""What dates and features are worth on three tasks. Rewrites a table in docs/signals.md."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import blendrec
from benchmarks.small_sets import by_biases, write_table
from blendrec.data.splits import SplitSettings, make_split
from blendrec.evaluation import metrics

HEADER = [
    "Data",
    "Fitted with",
    "Random, dated",
    "Its new items",
    "Random, no dates",
    "Latest fifth",
]


def _fits(train: pd.DataFrame, items: pd.DataFrame) -> Iterator[tuple[str, blendrec.Recommender]]:
    rng, timeless = np.random.default_rng(0), train.drop(columns="timestamp")
    yield "Neither", blendrec.fit(timeless)
    yield "Features", blendrec.fit(timeless, items=items)
    yield "Dates", blendrec.fit(train)
    yield "**Both**", blendrec.fit(train, items=items)
    shuffled = items.assign(item=rng.permutation(items["item"]))
    yield "Shuffled features", blendrec.fit(timeless, items=shuffled)
    yield (
        "Shuffled dates",
        blendrec.fit(train.assign(timestamp=rng.permutation(train["timestamp"]))),
    )


def _predictions(
    train: pd.DataFrame, held: pd.DataFrame, items: pd.DataFrame
) -> dict[str, list[np.ndarray]]:
    """By what the fit was given: with the queries' dates, and without."""
    found, asked = {}, (held, held.drop(columns="timestamp"))
    for label, model in _fits(train, items):
        if not found:
            found["Biases alone"] = [by_biases(model, held)] * 2
        found[label] = [model.predict(own)["prediction"].to_numpy() for own in asked]
    return found


def _rows(ratings: pd.DataFrame, items: pd.DataFrame) -> Iterator[list[str]]:
    random, latest = (
        make_split("holdout", SplitSettings(method=x), ratings) for x in ("random", "time")
    )
    future = _predictions(latest.train, latest.truth, items)
    is_new = (~random.truth["item"].isin(random.train["item"])).to_numpy()
    for label, found in _predictions(random.train, random.truth, items).items():
        dated, undated = (own - random.truth["rating"].to_numpy() for own in found)
        later = future[label][0] - latest.truth["rating"].to_numpy()
        yield [
            label,
            *(f"{metrics.rmse(own):.4f}" for own in (dated, dated[is_new], undated, later)),
        ]


if __name__ == "__main__":
    write_table("signals", __doc__, HEADER, _rows, "docs/signals.md")

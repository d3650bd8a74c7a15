"""The default blend on ids that are held out whole. Rewrites a table in docs/method.md."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import blendrec
from benchmarks.small_sets import by_biases, write_table
from blendrec.evaluation import metrics

HEADER = ["Data", "Held out", "RMSE", "Biases'", "Mean error", "Biases'", "90% intervals cover"]


def _tasks(
    table: pd.DataFrame, items: pd.DataFrame
) -> Iterator[tuple[str, pd.Series, dict[str, Any]]]:
    """A label, the rows to hold out, and the arguments of the fit on the others."""
    rng = np.random.default_rng(0)
    for side in "user", "item":
        ids = table[side].cat.categories
        chosen = rng.choice(ids, len(ids) // 4, replace=False)
        yield f"A quarter of the {side}s", table[side].isin(chosen), {}
    yield "The same, with the items' features", table["item"].isin(chosen), {"items": items}
    fifth = pd.Series(rng.random(len(table)) < 0.2)
    yield "A random fifth", fifth, {}
    yield (
        "The same, fitted with `split.method: time`",
        fifth,
        {"config": {"split": {"method": "time"}}},
    )


def _scores(train: pd.DataFrame, held: pd.DataFrame, given: dict[str, Any]) -> list[str]:
    model = blendrec.fit(train, **given)
    found = model.predict(held)
    ratings = held["rating"].to_numpy()
    errors = found["prediction"].to_numpy() - ratings
    rival = by_biases(model, held) - ratings
    return [
        f"{metrics.rmse(errors):.4f}",
        f"{metrics.rmse(rival):.4f}",
        f"{errors.mean():+.3f}",
        f"{rival.mean():+.3f}",
        f"{metrics.coverage(errors, found['std'].to_numpy()):.1%}",
    ]


def _rows(table: pd.DataFrame, items: pd.DataFrame) -> Iterator[list[str]]:
    for label, held, given in _tasks(table, items):
        yield [label, *_scores(table[~held], table[held], given)]


if __name__ == "__main__":
    write_table("tasks", __doc__, HEADER, _rows, "docs/method.md")

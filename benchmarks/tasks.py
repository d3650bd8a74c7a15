"""The default blend on ids that are held out whole. Rewrites a table in docs/method.md."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import blendrec
from benchmarks.bench import ROOT, SMALL, SPARSE, Bench
from benchmarks.table import publish
from blendrec.data.dataset import index_pairs
from blendrec.evaluation import metrics
from blendrec.reading.ratings import read_ratings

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
    pairs = index_pairs(held, model.catalogue.users, model.catalogue.items)
    ratings = held["rating"].to_numpy()
    errors = found["prediction"].to_numpy() - ratings
    rival = model.ensemble.predict(pairs)["biases"]["prediction"] - ratings
    return [
        f"{metrics.rmse(errors):.4f}",
        f"{metrics.rmse(rival):.4f}",
        f"{errors.mean():+.3f}",
        f"{rival.mean():+.3f}",
        f"{metrics.coverage(errors, found['std'].to_numpy()):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tasks", description=__doc__)
    options = parser.parse_args(namespace=argparse.Namespace(quick=False))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options)
        for name in SMALL, SPARSE:
            table = read_ratings(bench.file(name)).ratings
            for label, held, given in _tasks(table, bench.items(name)):
                rows.append([name, label, *_scores(table[~held], table[held], given)])
    publish([HEADER, *rows], ROOT / "docs/method.md", "tasks")


if __name__ == "__main__":
    main()

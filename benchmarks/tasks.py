"""The default blend on new users, new items and the future. Rewrites a table in docs/method.md."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import blendrec
from benchmarks.bench import ROOT, SMALL, SPARSE, Bench
from benchmarks.table import publish
from blendrec.data.dataset import index_pairs
from blendrec.evaluation import metrics
from blendrec.reading.ratings import read_ratings

HEADER = ["Data", "Held out", "RMSE", "Biases'", "Mean error", "Biases'", "90% intervals cover"]


def _tasks(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series, str]]:
    """A label, the rows to hold out, and the `split.method` of the fit on the others."""
    rng = np.random.default_rng(0)
    for side in "user", "item":
        ids = table[side].cat.categories
        chosen = rng.choice(ids, len(ids) // 4, replace=False)
        yield f"A quarter of the {side}s", table[side].isin(chosen), "random"
    yield "The latest fifth", table["timestamp"].rank(method="first") > 0.8 * len(table), "random"
    fifth = pd.Series(rng.random(len(table)) < 0.2)
    yield "A random fifth", fifth, "random"
    yield "The same, fitted with `split.method: time`", fifth, "time"


def _scores(train: pd.DataFrame, held: pd.DataFrame, method: str) -> list[str]:
    model = blendrec.fit(train, {"split": {"method": method}})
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
            for label, held, method in _tasks(table):
                rows.append([name, label, *_scores(table[~held], table[held], method)])
    publish([HEADER, *rows], ROOT / "docs/method.md", "tasks")


if __name__ == "__main__":
    main()

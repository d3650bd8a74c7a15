"""Thirty trials against a fine grid, on ml-latest-small. Rewrites the table in docs/tuning.md."""

import argparse
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.bench import ROOT
from benchmarks.protocols import data_file
from benchmarks.table import publish
from blendrec import parallel
from blendrec.api.tables import StepsOnTables
from blendrec.errors import BlendrecError
from blendrec.reading.ratings import read_ratings
from blendrec.steps.tuning import Loss, model_loss, ranker_loss
from blendrec.tuning.search import search
from blendrec.tuning.space import Budget, Space

SEEDS = range(5)
LISTS = {"ridge": (10, 3000, 11), "item_power": (0, 1, 5), "user_power": (0, 0.75, 4)}
# By family and whether it has dates. A range has its ends and the grid's number of steps.
CASES: dict[tuple[str, bool], dict[str, Any]] = {
    ("als", False): {
        "rank": (2, 64, 6),
        "regularisation": (1, 100, 15),
        "bias_regularisation": (0.5, 30, 5),
    },
    ("knn", False): {
        "axis": ["item", "user", "both"],
        "measure": ["pcc", "cosine"],
        "weighting": ["none", "normal", "significance", "sigmoid"],
        "zscore": [False, True],
        "k": (5, 300, 8),
    },
    ("ease", False): LISTS,
    ("ease", True): LISTS,
}


def _problem(ratings: pd.DataFrame, family: str, ranges: dict[str, Any]) -> tuple[Loss, Space]:
    """As the workflow's search has them."""
    section = "rankers" if family == "ease" else "models"
    given = {
        x: own if isinstance(own, list) else {"low": own[0], "high": own[1]}
        for x, own in ranges.items()
    }
    steps = StepsOnTables(ratings, {section: {"tuned": {"family": family, "search": given}}})
    arguments = steps.compute(steps.search(f"{section}.tuned").arguments)
    space = arguments.pop("space")
    for name in "entry", "seed", "budget":
        del arguments[name]
    return (ranker_loss if family == "ease" else model_loss)(**arguments), space


def _grid(space: Space, ranges: dict[str, Any]) -> Iterator[dict[str, Any]]:
    lists = dict(space.choices)
    for name, own in space.ranges.items():
        values = (np.geomspace if own.log else np.linspace)(*ranges[name])
        lists[name] = (values.round().astype(int) if own.whole else values).tolist()
    for values in itertools.product(*lists.values()):
        yield dict(zip(lists, values, strict=True))


def _row(ratings: pd.DataFrame, family: str, dated: bool) -> list[str]:
    ranges = CASES[family, dated]
    loss, space = _problem(ratings if dated else ratings.drop(columns="timestamp"), family, ranges)
    grid = [loss(own) for own in _grid(space, ranges)]
    searches = (search(family, loss, space, Budget(), seed) for seed in SEEDS)
    behind = [min(own["loss"] for own in trials) - min(grid) for trials in searches]
    return [
        f"`{family}`" + (", with dates" if dated else ""),
        ", ".join(f"`{name}`" for name in ranges),
        str(len(grid)),
        f"{abs(loss({})):.4f}",
        f"{abs(min(grid)):.4f}",
        ", ".join(f"{own:+.4f}" for own in behind),
    ]


def main() -> None:
    argparse.ArgumentParser("python -m benchmarks.tuning", description=__doc__).parse_args()
    ratings = read_ratings(data_file("ml-latest-small/ml-latest-small.zip")).ratings
    header = ["Family", "Searched", "Grid points", "Defaults", "Grid's best", "Behind it, by seed"]
    with parallel.threads():
        rows = [_row(ratings, *case) for case in CASES]
    publish([header, *rows], ROOT / "docs/tuning.md", "tuning")


if __name__ == "__main__":
    try:
        main()
    except BlendrecError as error:
        sys.exit(str(error))

"""What the tables of scores on ml-latest-small and MovieTweetings share."""

import argparse
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import ROOT, SMALL, SPARSE, Bench
from benchmarks.table import publish
from blendrec import Recommender
from blendrec.data.dataset import index_pairs
from blendrec.reading.ratings import read_ratings

Rows = Callable[[pd.DataFrame, pd.DataFrame], Iterable[list[str]]]
"""A table's rows, from one set's ratings and items."""


def by_biases(model: Recommender, table: pd.DataFrame) -> np.ndarray:
    pairs = index_pairs(table, model.catalogue.users, model.catalogue.items)
    return model.ensemble.predict(pairs)["biases"]["prediction"]


def write_table(name: str, summary: str, header: list[str], rows_of: Rows, page: str) -> None:
    """The command `benchmarks.NAME`, which rewrites the table of that name in `page`."""
    parser = argparse.ArgumentParser(f"python -m benchmarks.{name}", description=summary)
    options = parser.parse_args(namespace=argparse.Namespace(quick=False))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options)
        for data in SMALL, SPARSE:
            ratings = read_ratings(bench.file(data)).ratings
            rows += [[data, *row] for row in rows_of(ratings, bench.items(data))]
    publish([header, *rows], ROOT / page, name)

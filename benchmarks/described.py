"""The case that gives blendrec, myFM and cmfrec the same dates and features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.bench import SMALL, SPARSE, Bench
from benchmarks.families import BOTH, row
from benchmarks.interfaces import quick_config
from benchmarks.table import Row
from blendrec.data.dataset import Dataset
from blendrec.data.splits import SplitSettings, make_split
from blendrec.reading.options import TableOptions
from blendrec.reading.ratings import read_ratings
from blendrec.stages.features.stage import Features, FeaturesParams
from blendrec.steps.reading import attributes

CMFREC_GRID = [[penalty, weight] for penalty in (5, 12, 30) for weight in (3, 15)]


def _write(bench: Bench, data: str) -> Path:
    """Our tables, and for the peers the same rows as arrays, with the features that we encode."""
    ratings, items = read_ratings(bench.file(data)).ratings, bench.items(data)
    if "timestamp" not in ratings:
        ratings["timestamp"] = np.arange(len(ratings))
    split, folder = (
        make_split("holdout", SplitSettings(), ratings),
        bench.scratch / f"{data}.tables",
    )
    folder.mkdir(exist_ok=True)
    for name, table in (
        ("train", split.train),
        ("asked", split.truth.drop(columns="rating")),
        ("items", items),
    ):
        table.to_parquet(folder / f"{name}.parquet", index=False)
    read = attributes("item", [items], TableOptions(), split.train)["folder"]
    indexed = Dataset.of(split.train, split.extra, tables={"item": read})
    features, asked = (
        Features.build(FeaturesParams(), indexed).items,
        indexed.listed_pairs(split.truth),
    )
    np.savez(
        folder / "arrays.npz",
        times=indexed.train.times,
        test_times=asked.times,
        test_items=asked.items,
        starts=features.exact.starts,
        columns=features.exact.columns,
        values=features.exact.values,
        bounds=features.exact_bounds,
        directions=features.directions,
    )
    return folder


def signals(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, SPARSE):
        folder, truth = _write(bench, data), bench.split(data)[1]
        ours = bench.measure(
            "ours:described_blend", data, config=quick_config(bench), folder=folder
        )
        peers = {}
        for likelihood in "gaussian", "probit":
            settings = {"implicit": BOTH, "rank": 10, "iterations": bench.count(200)}
            peers[f"myFM {likelihood}"] = bench.measure(
                "peer_features:myfm", data, likelihood=likelihood, folder=folder, **settings
            )
        tried = bench.measure("peer_features:cmfrec", data, folder=folder, grid=CMFREC_GRID)
        best = np.square(tried["predictions"] - truth).mean(axis=1).argmin()
        peers["cmfrec"] = {key: tried[key][best] for key in ("cpu", "predictions")}
        for name, peer in peers.items():
            scores = bench.rmse(data, ours), bench.rmse(data, peer)
            yield row(data, "with dates and item features", ours["cpu"], name, peer["cpu"], scores)


CASES = (signals,)

"""The cases that measure what users call: the workflow, the command line and the Python API."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import LARGE, SMALL, SPARSE, TINY, Bench, process, records, workflow
from benchmarks.families import BOTH, full_myfm, row
from benchmarks.table import Row, megabytes
from benchmarks.worker import Found
from blendrec.config import preset
from blendrec.storage.files import read_json

BLENDREC = sys.executable, "-m", "blendrec"
LENSKIT_ANSWER = (
    "import sys, pickle, lenskit; "
    "print(lenskit.recommend(pickle.load(open(sys.argv[1], 'rb')), 0, 10).to_df())"
)
SURPRISE = {
    "SVD": {"random_state": 0},
    "SVDpp": {"random_state": 0, "cache_ratings": True},
    "KNNBaseline": {"sim_options": {"name": "pearson_baseline", "user_based": False}},
}
ALS_GRID = [[16, 10, 3], [64, 30, 3], [64, 100, 10]]  # Factors, regularisation and alpha.


def quick_config(bench: Bench) -> dict[str, Any]:
    """The defaults, with short chains under --quick."""
    chains = [name for name, model in preset(None)["models"].items() if "iterations" in model]
    return {"models": {name: {"iterations": 10} for name in chains if bench.options.quick}}


def _blend(bench: Bench, data: str) -> tuple[Found, Path]:
    folder = bench.scratch / f"{data}.model"
    return bench.measure("ours:blend", data, config=quick_config(bench), save=folder), folder


def _blend_score(out: Path) -> str:
    return f"RMSE {read_json(out / 'results/blend/score.json')['rmse']:.5f}"


def _ndcg(value: float) -> str:
    return f"nDCG@10 {value:.4f}"


def _warm_up(bench: Bench) -> None:
    """Fill numba's cache with what the workflow's jobs compile."""
    files = {"ratings": str(bench.file(TINY)), "queries": None}
    workflow(bench.scratch / "warm", quick_config(bench) | {"data": files}, 2)


def read(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        ours, peer = (
            bench.measure(f"ours:{name}", data, path=bench.file(data))["cpu"]
            for name in ("read", "pandas_read")
        )
        yield row(data, "the CSV to checked ratings", ours, "pandas, no checks", peer)


def job(bench: Bench) -> Iterator[Row]:
    (data,), runs = bench.sets(LARGE), {}
    _warm_up(bench)
    files = {"ratings": str(bench.file(data)), "queries": str(bench.file("queries"))}
    config = quick_config(bench) | {"data": files}
    for cores in 2, 16:
        out = bench.scratch / f"job{cores}"
        runs[cores] = ours = workflow(out, config, cores, "results/submission.csv")
        label, peer, score = full_myfm(bench, data)
        what = f"CSV to submission, `--cores {cores}`"
        yield row(data, f"{what}: CPU", ours["cpu"], label, peer["cpu"], (_blend_score(out), score))
        rival = ("ours at 2", runs[2]["wall"]) if cores > 2 else ()
        yield row(data, f"{what}: wall", ours["wall"], *rival)
        yield row(data, f"{what}: largest job", ours["bytes"], unit=megabytes)


def run(bench: Bench) -> Iterator[Row]:
    _warm_up(bench)
    for data in bench.sets(SMALL):
        out = bench.scratch / f"run-{data}"
        command = *BLENDREC, "run", bench.file(data), "--out", out, "--cores", 2
        what = "`blendrec run --cores 2`"
        yield row(data, f"{what}: wall", process(*command)["wall"], scores=(_blend_score(out), ""))
        yield row(data, f"{what}: largest job", records(out)["bytes"], unit=megabytes)
        again = np.median([process(*command)["wall"] for _ in range(3)])
        yield row(data, "the same with nothing to do: wall", again)


def accuracy(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, SPARSE):
        ours, _ = _blend(bench, data)
        peers = {
            f"Surprise {name}": bench.measure("peers:surprise", data, name=name, **settings)
            for name, settings in SURPRISE.items()
        }
        for likelihood in "gaussian", "probit":
            settings = {"implicit": BOTH, "rank": 10, "iterations": bench.count(200)}
            peers[f"myFM {likelihood}, both implicit blocks"] = bench.measure(
                "peers:myfm", data, likelihood=likelihood, predict=True, **settings
            )
        for name, peer in peers.items():
            scores = bench.rmse(data, ours), bench.rmse(data, peer)
            yield row(data, "`blendrec.fit` and `predict`", ours["cpu"], name, peer["cpu"], scores)


def _against_lists(bench: Bench, data: str, ours: Found, peer: Found) -> tuple[float, Any]:
    """The time of the peer's best setting, and both scores."""
    scores = [bench.ndcg(data, top, ours["liked"]) for top in (ours["lists"], *peer["lists"])]
    return peer["wall"][np.argmax(scores[1:])], (_ndcg(scores[0]), _ndcg(max(scores[1:])))


def ranking(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, SPARSE):
        fit, model = _blend(bench, data)
        ours = bench.measure("ours:lists", data, model=model)
        peers = {
            "EASE": bench.measure("peer_lists:ease", data, ridges=[100, 200, 500]),
            "implicit ALS": bench.measure("peer_lists:implicit_als", data, grid=ALS_GRID),
            "LensKit item kNN": bench.measure("peer_lists:lenskit_knn", data, neighbours=[20]),
        }
        for name, peer in peers.items():
            what, wall = "fit, and top 10 for all users", fit["wall"] + ours["wall"]
            yield row(data, what, wall, name, *_against_lists(bench, data, ours, peer))


def serving(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        model, pickled = _blend(bench, data)[1], bench.scratch / f"{data}.pickle"
        ours = bench.measure("ours:serve", data, model=model)
        peer = bench.measure("peer_lists:lenskit_serve", data, save=pickled)
        yield row(data, "one user's top 10, held ready", ours["ready"], "LensKit ALS", peer["one"])
        yield row(data, "the same, worked out", ours["worked_out"], "LensKit ALS", peer["one"])
        yield row(data, "a fold-in and its top 10", ours["fold_in"], "LensKit ALS", peer["fold_in"])
        lists = bench.measure("ours:lists", data, model=model)
        against = _against_lists(bench, data, lists, peer)
        yield row(data, "top 10 for all users", lists["wall"], "LensKit ALS, batch", *against)
        similar = bench.measure("peer_lists:implicit_serve", data)["similar"]
        yield row(data, "10 similar items for all items", ours["similar"], "implicit ALS", similar)
        commands = (
            (*BLENDREC, "recommend", model, "--user", 0),
            (bench.options.peers, "-c", LENSKIT_ANSWER, pickled),
        )
        own, theirs = (min(process(*words)["wall"] for _ in range(2)) for words in commands)
        yield row(data, "`blendrec recommend`, whole process", own, "LensKit, unpickled", theirs)


def _fold_in(bench: Bench, data: str, tenths: int) -> Iterator[Row]:
    refit, _ = _blend(bench, data)
    parts = [
        bench.measure("ours:fold_in", data, config=quick_config(bench), every=10, part=part)
        for part in range(tenths)
    ]
    ours = parts[0] | {"predictions": np.fmax.reduce([part["predictions"] for part in parts])}
    rows = np.isfinite(ours["predictions"])
    scores = bench.rmse(data, ours, rows), bench.rmse(data, refit, rows)
    what = f"a fold-in, scored on such users' {rows.sum():,} held-out ratings"
    yield row(data, what, ours["cpu"], "our full refit", refit["cpu"], scores)


def fold_in(bench: Bench) -> Iterator[Row]:
    return _fold_in(bench, bench.sets(SMALL)[0], tenths=3)


def fold_in_large(bench: Bench) -> Iterator[Row]:
    return _fold_in(bench, bench.sets(LARGE)[0], tenths=1)


CASES = read, job, run, accuracy, ranking, serving, fold_in, fold_in_large

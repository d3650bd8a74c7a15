"""The cases that time each family against its peers."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from benchmarks.bench import LARGE, SMALL, TINY, Bench
from benchmarks.table import Row, megabytes, ratio, seconds
from benchmarks.worker import Found

BOTH = ["user", "item"]
WINNER = {"likelihood": "probit", "implicit": BOTH}
TIMED_ITERATIONS = 4


def row(
    data: str,
    what: str,
    ours: float,
    peer: str = "none",
    theirs: float | None = None,
    scores: tuple[str, str] = ("", ""),
    unit: Any = seconds,
) -> Row:
    return {
        "Data": data,
        "Measured": what,
        "Ours": unit(ours),
        "Peer": peer,
        "Peer's": "" if theirs is None else unit(theirs),
        "Peer ÷ ours": "" if theirs is None else ratio(theirs / ours),
        "Our score": scores[0],
        "Peer's score": scores[1],
    }


def _versus(bench: Bench, data: str, what: str, ours: Found, peers: dict[str, Found]) -> Row:
    """Against the fastest of `peers`, in CPU time."""
    if not peers:
        return row(data, what, ours["cpu"], scores=(bench.rmse(data, ours), ""))
    name = min(peers, key=lambda name: peers[name]["cpu"])
    scores = bench.rmse(data, ours), bench.rmse(data, peers[name])
    return row(data, what, ours["cpu"], name, peers[name]["cpu"], scores)


def baseline(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        shrunk = {"bsl_options": {"reg_u": 5, "reg_i": 3}}
        peers = {
            "Surprise": bench.measure("peers:surprise", data, name="BaselineOnly", **shrunk),
            "LensKit": bench.measure("peers:lenskit", data, name="bias", damping=5),
        }
        ours = bench.measure("ours:family", data, name="baseline")
        yield _versus(bench, data, "biases", ours, peers)


def svd(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        ours = bench.measure("ours:family", data, name="svd", rank=5, iterations=20)
        peer = bench.measure("peers:sklearn_svd", data, rank=5, iterations=20)
        yield _versus(bench, data, "rank 5", ours, {"scikit-learn": peer})


def als(bench: Bench) -> Iterator[Row]:
    """LensKit's λ of 0.1 per rating is about 0.089 on our normalised scale."""
    for data, (rank, epochs) in product(bench.sets(SMALL, LARGE), [(3, 20), (50, 10)]):
        own = {"rank": rank, "regularisation": 0.089, "per_rating": True}
        theirs = {"embedding_size": rank, "regularization": 0.1}
        ours = bench.measure("ours:family", data, name="als", epochs=epochs, **own)
        peer = bench.measure("peers:lenskit", data, name="als", epochs=epochs, **theirs)
        yield _versus(bench, data, f"rank {rank}, {epochs} epochs", ours, {"LensKit": peer})


def funksvd(bench: Bench) -> Iterator[Row]:
    own = {"epochs": 20, "early_stopping": False, "learning_rate": 0.005, "regularisation": 0.02}
    for data, rank in product(bench.sets(SMALL, LARGE), [3, 100]):
        ours = bench.measure("ours:family", data, name="funksvd", rank=rank, **own)
        peer = bench.measure("peers:surprise", data, name="SVD", n_factors=rank, random_state=0)
        yield _versus(bench, data, f"rank {rank}, 20 epochs", ours, {"Surprise SVD": peer})


def knn(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        ours = bench.measure("ours:family", data, name="knn", weighting="none", k=30)
        peer = bench.measure("peers:lenskit", data, name="knn", max_nbrs=30)
        yield _versus(bench, data, "30 nearest items", ours, {"LensKit": peer})


def _bayesian(bench: Bench, family: str) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        settings = WINNER | {"rank": 10, "iterations": bench.count(10 if data == LARGE else 100)}
        ours = bench.measure("ours:family", data, name=family, **settings)
        peer = bench.measure("peers:myfm", data, predict=True, **settings)
        what = f"probit, both implicit blocks, rank 10, {settings['iterations']} iterations"
        yield _versus(bench, data, what, ours, {"myFM": peer})


def bfm(bench: Bench) -> Iterator[Row]:
    return _bayesian(bench, "bfm")


def myfm(bench: Bench) -> Iterator[Row]:
    """Our wrapper against the library that it wraps."""
    return _bayesian(bench, "myfm")


def _timed_myfm(bench: Bench, data: str, **variant: Any) -> Found:
    settings = {"rank": 50, "iterations": TIMED_ITERATIONS, "predict": False}
    return bench.measure("peers:myfm", data, **settings, **variant)


def sweeps(bench: Bench) -> Iterator[Row]:
    (data,) = bench.sets(LARGE)
    for likelihood, implicit in product(["gaussian", "probit"], [[], ["user"], ["item"], BOTH]):
        variant = {"likelihood": likelihood, "implicit": implicit}
        one, two = (
            bench.measure("ours:sweep", data, threads=n, sweeps=20, rank=50, **variant)["wall"]
            for n in (1, 2)
        )
        what = f"a sweep at rank 50, {likelihood}, implicit: {' and '.join(implicit) or 'none'}"
        yield row(data, what, one, "myFM", _timed_myfm(bench, data, **variant)["sweep_wall"])
        yield row(data, "the same on two threads", two, "ours on one", one)


def full_myfm(bench: Bench, data: str) -> tuple[str, Found, str]:
    """The paper's best single fit: its label, its measurements and its score."""
    if bench.options.full_myfm:
        settings = WINNER | {"rank": 50, "iterations": bench.count(500)}
        found = bench.measure("peers:myfm", data, predict=True, **settings)
        return f"myFM, rank 50, {settings['iterations']} iterations", found, bench.rmse(data, found)
    found = _timed_myfm(bench, data, **WINNER)
    cpu = found["cpu"] + (500 - TIMED_ITERATIONS) * found["sweep_cpu"]
    label = f"myFM, rank 50, 500 iterations, extrapolated from {TIMED_ITERATIONS}"
    return label, found | {"cpu": cpu}, "not measured"


def target(bench: Bench) -> Iterator[Row]:
    """What it costs to be as accurate as myFM's full fit."""
    (data,), options = bench.sets(LARGE), bench.options
    settings = WINNER | {"rank": options.rank, "iterations": options.iterations}
    bench.measure("ours:family", TINY, name="bfm", **settings)  # Compiling would count as memory.
    ours = bench.measure("ours:family", data, name="bfm", **settings)
    label, peer, score = full_myfm(bench, data)
    what = f"probit, both implicit blocks, rank {options.rank}, {options.iterations} iterations"
    yield row(data, what, ours["cpu"], label, peer["cpu"], (bench.rmse(data, ours), score))
    yield row(data, "its memory", ours["bytes"], "myFM, one sample", peer["bytes"], unit=megabytes)


def scsr(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        ours = bench.measure("ours:family", data, name="scsr", iterations=1)
        yield _versus(bench, data, "1 iteration of the default 15", ours, {})


def deeprec(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        ours = bench.measure("ours:family", data, name="deeprec", epochs=1, device="cpu")
        yield _versus(bench, data, "1 epoch of the default 20", ours, {})


def lightgcn(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(SMALL, LARGE):
        size = {"rank": 64, "layers": 4, "epochs": bench.count(3 if data == LARGE else 20)}
        own = {"device": "cpu", "validation": 0}
        ours = bench.measure("ours:family", data, name="lightgcn", **size, **own)
        peers = {"PyTorch Geometric": bench.measure("peers:pyg_lightgcn", data, **size)}
        yield _versus(bench, data, f"{size['epochs']} epochs of the default 100", ours, peers)


CASES = baseline, svd, als, funksvd, knn, bfm, myfm, sweeps, target, scsr, deeprec, lightgcn

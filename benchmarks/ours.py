"""blendrec's measurements. Each first runs off the clock on a little data, to load its kernels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import blendrec
from benchmarks.worker import LIST_LENGTH, Data, Found, clock, latency
from blendrec import parallel
from blendrec.models import FAMILIES
from blendrec.models.base import Context, Pairs, Params
from blendrec.models.predictor import Predictor
from blendrec.ratings import Ratings
from blendrec.stages import STAGES

SHORT = {"iterations": 2, "epochs": 1}


def _ratings(data: Data) -> Ratings:
    return Ratings(data.users, data.items, data.values, *data.shape.tolist())


def _little(data: Data, size: int = 100) -> Data:
    """A quarter-full square of ratings on the same scale."""
    pairs = np.random.default_rng(0).permutation(size**2)[: size**2 // 4]
    users, items = np.divmod(pairs.astype(np.int32), size)
    return Data(
        users, items, np.resize(data.values, len(pairs)), users, items, np.full(2, size + 1)
    )


def _fit_and_predict(name: str, params: Params, data: Data) -> np.ndarray:
    train = _ratings(data)
    wanted = {key: own for key, own in params.stages().items() if not own.reads_tables}
    stages = {key: STAGES[own.stage].load().build(own, train) for key, own in wanted.items()}
    model = Predictor.fit(name, params, train, Context(stages=stages))
    return model.predict(Pairs(data.test_users, data.test_items))["prediction"]


def family(data: Data, name: str, **settings: Any) -> Found:
    kind = FAMILIES[name].load().Params
    short = {key: count for key, count in SHORT.items() if key in kind.model_fields}
    with parallel.threads(1):
        _fit_and_predict(name, kind(**settings | short), _little(data))
        with clock() as found:
            found["predictions"] = _fit_and_predict(name, kind(**settings), data)
    return found


def sweep(data: Data, threads: int, sweeps: int, **settings: Any) -> Found:
    """The median sweep after the burn-in, with its share of the running averages."""
    from blendrec.models.bfm.average import Average
    from blendrec.models.bfm.sampling import start_chain

    with parallel.threads(threads):
        params = FAMILIES["bfm"].load().Params(burn_in=3, **settings)
        chain = start_chain(params, _ratings(data), Context()).chain
        for _ in range(chain.burn_in):
            chain.sweep()
        average = Average(chain, params.iterations - chain.burn_in)
        return {"wall": latency(lambda: (chain.sweep(), average.add()), [()] * (sweeps + 1))}


def _fit(data: Data, config: dict[str, Any], rows: Any = slice(None)) -> Any:
    return blendrec.fit(data.frame()[rows], config, cores=1)


def _pairs(data: Data, rows: Any = slice(None)) -> pd.DataFrame:
    return pd.DataFrame({"user": data.test_users[rows], "item": data.test_items[rows]})


def blend(data: Data, config: dict[str, Any], save: str) -> Found:
    """The default blend on the training rows alone: its weights come from an inner holdout."""
    _fit(_little(data), config).predict(_pairs(data, slice(9)))
    with clock() as found:
        model = _fit(data, config)
        found["predictions"] = model.predict(_pairs(data))["prediction"].to_numpy()
    model.save(save)
    return found


def described_blend(data: Data, config: dict[str, Any], folder: str) -> Found:
    """The default blend, from files of dated ratings, dated queries and the items."""
    train, asked, items = (
        pd.read_parquet(f"{folder}/{x}.parquet") for x in ("train", "asked", "items")
    )
    blendrec.fit(train[:2000], config, items=items, cores=1).predict(asked[:9])
    with clock() as found:
        model = blendrec.fit(train, config, items=items, cores=1)
        found["predictions"] = model.predict(asked)["prediction"].to_numpy()
    return found


def lists(data: Data, model: str) -> Found:
    loaded = replace(blendrec.load(model), ready=None)
    loaded.recommend(0)
    with clock() as found:
        table = loaded.recommend(n=LIST_LENGTH)
    top = np.full((data.shape[0] - 1, LIST_LENGTH), -1)
    top[table["user"].astype(int), table["rank"] - 1] = table["item"].astype(int)
    return found | {"lists": top, "liked": loaded.lister.liked}


def serve(data: Data, model: str) -> Found:
    loaded = blendrec.load(model)
    users = [(user,) for user, _, _ in data.histories()]
    histories = [(dict(zip(*own, strict=True)),) for _, *own in data.histories()]
    loaded.similar([0, 1])  # It starts the threads.
    with clock() as similar:
        loaded.similar(n=LIST_LENGTH)
    return {
        "ready": latency(loaded.recommend, users),
        "worked_out": latency(replace(loaded, ready=None).recommend, users),
        "fold_in": latency(lambda own: loaded.fold_in(own).recommend(), histories),
        "similar": similar["wall"],
    }


def fold_in(data: Data, config: dict[str, Any], every: int, part: int) -> Found:
    """Fit without some users, fold each one in, and predict their held-out pairs alone."""
    kept = data.users % every != part
    model, predictions = _fit(data, config, kept), np.full(len(data.test_users), np.nan)
    known, times = np.isin(data.items, data.items[kept]), []
    for user in np.intersect1d(data.users[~kept & known], data.test_users):
        own, asked = (data.users == user) & known, data.test_users == user
        history = dict(zip(data.items[own], data.values[own], strict=True))
        with clock() as found:
            folded = model.fold_in(history, user)
        times.append(found["cpu"])
        predictions[asked] = folded.predict(_pairs(data, asked))["prediction"]
    return {"cpu": np.median(times), "predictions": predictions}


def _second_call(call: Callable[[], object]) -> Found:
    call()
    with clock() as found:
        call()
    return found


def read(data: Data, path: str) -> Found:
    from blendrec.reading.ratings import read_ratings

    with parallel.threads(1):
        return _second_call(lambda: read_ratings(path))


def pandas_read(data: Data, path: str, **options: Any) -> Found:
    """The plainest way to the same three columns, with ids as text and no checks."""

    def call() -> None:
        table = pd.read_csv(path, dtype=str, engine="pyarrow", **options)
        ids = table.iloc[:, 0].str.split("_", expand=True) if table.shape[1] == 2 else table
        ids.iloc[:, :2].astype("category")
        table.iloc[:, min(2, table.shape[1] - 1)].astype(float)

    return _second_call(call)

"""One ranker of implicit, irspack or RecTools: its fit, and a list for every user."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.worker import Data, Found, clock

USERS_AT_ONCE = 1024


def _timed(work: Callable[[], np.ndarray]) -> Found:
    with clock() as found:
        found["lists"] = work()
    return found


def implicit(data: Data, model: str, n: int, repeats: bool, settings: dict[str, Any]) -> Found:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender

    pattern, users = data.matrix(), np.arange(data.shape[0])
    kind = {"als": AlternatingLeastSquares, "bm25": BM25Recommender}[model]

    def work() -> np.ndarray:
        fitted = kind(num_threads=1, **settings)
        fitted.fit(pattern, show_progress=False)
        return fitted.recommend(users, pattern, n, filter_already_liked_items=not repeats)[0]

    return _timed(work)


def irspack(data: Data, model: str, n: int, repeats: bool, settings: dict[str, Any]) -> Found:
    import irspack as library
    from irspack.utils.id_mapping import retrieve_recommend_from_score

    pattern, count = data.matrix(), int(data.shape[0])

    def work() -> np.ndarray:
        fitted, top = getattr(library, model)(pattern, **settings).learn(), np.full((count, n), -1)
        score = fitted.get_score if repeats else fitted.get_score_remove_seen
        for first in range(0, count, USERS_AT_ONCE):
            users = np.arange(first, min(first + USERS_AT_ONCE, count))
            lists = retrieve_recommend_from_score(score(users), [], n, 1)
            for user, own in zip(users, lists, strict=True):
                top[user, : len(own)] = [item for item, _ in own]
        return top

    return _timed(work)


def rectools(data: Data, model: str, n: int, repeats: bool, settings: dict[str, Any]) -> Found:
    """The values of `data` are the events' places in time."""
    import pandas as pd
    from rectools import models
    from rectools.dataset import Dataset

    moments = pd.to_datetime(data.values.astype(np.int64), unit="s")
    table = pd.DataFrame({"user_id": data.users, "item_id": data.items, "datetime": moments})
    dataset = Dataset.construct(table.assign(weight=1.0))
    if "factors" in settings:  # It must be below both sides' sizes.
        settings = {"factors": min(settings["factors"], int(data.shape.min()) // 2)}
    if "latest" in settings:
        settings = {"begin_from": moments.to_series().quantile(1 - settings["latest"]).floor("s")}

    def work() -> np.ndarray:
        fitted = getattr(models, model)(**settings).fit(dataset)
        users = np.unique(data.users)
        found = fitted.recommend(users, dataset, n, not repeats, on_unsupported_targets="ignore")
        top = np.full((data.shape[0], n), -1)
        top[found["user_id"], found["rank"] - 1] = found["item_id"]
        return top

    return _timed(work)

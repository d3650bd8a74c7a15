"""The peers with dates and features. Every item in the table has an index, rated or not."""

from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import peers
from benchmarks.worker import Data, Found, clock

DAY = 86_400


def _listed(data: Data, folder: str) -> tuple[Data, dict[str, np.ndarray]]:
    with np.load(f"{folder}/arrays.npz") as arrays:
        more = dict(arrays)
    shape = np.array([data.shape[0], len(more["directions"])])
    return data._replace(test_items=more["test_items"], shape=shape), more


def _one_hot(keys: np.ndarray) -> sparse.csr_matrix:
    codes = np.unique(keys, return_inverse=True)[1]
    return sparse.csr_matrix((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def myfm(data: Data, folder: str, **settings: Any) -> Found:
    """Dates are flags for the week, and for the user's day. Each group has a prior of its own."""
    data, more = _listed(data, folder)
    days = np.append(more["times"], more["test_times"]).astype(np.int64) // DAY
    users = np.append(data.users, data.test_users).astype(np.int64)
    dates = [_one_hot(days // 7), _one_hot(users * (days.max() + 1) + days)]
    shape = len(more["starts"]) - 1, more["bounds"][-1]
    items = sparse.csr_matrix((more["values"], more["columns"], more["starts"]), shape)
    groups = [items[:, a:b] for a, b in zip(more["bounds"], more["bounds"][1:], strict=False)]
    return peers.myfm(data, predict=True, by_pair=dates, by_item=groups, **settings)


def cmfrec(data: Data, folder: str, grid: list[list[float]]) -> Found:
    """It has no input for dates. The features are those that our priors get."""
    import cmfrec

    data, more = _listed(data, folder)
    ratings, found = sparse.coo_matrix((data.values, (data.users, data.items)), data.shape), []
    for penalty, weight in grid:
        model = cmfrec.CMF(
            k=40, lambda_=penalty, w_item=weight, add_implicit_features=True, nthreads=1
        )
        with clock() as own:
            model.fit(ratings, I=more["directions"])
            own["predictions"] = model.predict(data.test_users, data.test_items)
        found.append(own)
    return {key: np.array([own[key] for own in found]) for key in ("cpu", "predictions")}

"""The peers' lists. `lists` has a table per setting that was tried; the parent takes the best."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import inv

from benchmarks.peers import lenskit_scorer
from benchmarks.worker import LIST_LENGTH, Data, Found, clock, latency


def _top(scores: np.ndarray, seen: Any) -> np.ndarray:
    scores[seen.nonzero()] = -np.inf
    best = np.argpartition(-scores, LIST_LENGTH, axis=1)[:, :LIST_LENGTH]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)


def ease(data: Data, ridges: list[float]) -> Found:
    """Exact EASE on all items: B = I − P/diag(P), with P = (XᵀX + λI)⁻¹."""
    pattern, tables, times = data.matrix()[:-1, :-1], [], []
    wide = pattern.shape[0] < pattern.shape[1]
    for ridge in ridges:
        with clock() as found:
            gram = (pattern @ pattern.T if wide else pattern.T @ pattern).toarray()
            gram[np.diag_indices_from(gram)] += ridge
            inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
            if wide:  # Woodbury's identity needs the users × users inverse alone.
                products = (pattern.T @ inverse).T
                diagonal = (1 - np.asarray(pattern.multiply(products).sum(0))) / ridge
            else:
                products, diagonal = pattern @ inverse, inverse.diagonal()
            products /= -diagonal
            tables.append(_top(products, pattern))
        times.append(found["wall"])
    return {"lists": tables, "wall": times}


def _implicit(pattern: Any, factors: int, regularization: float, alpha: float) -> Any:
    from implicit.cpu.als import AlternatingLeastSquares

    options = {"num_threads": 1, "random_state": 0}
    model = AlternatingLeastSquares(factors, regularization, alpha, **options)
    model.fit(pattern, show_progress=False)
    return model


def implicit_als(data: Data, grid: list[list[float]]) -> Found:
    pattern, tables, times = data.matrix()[:-1, :-1], [], []
    for settings in grid:
        with clock() as found:
            model = _implicit(pattern, *settings)
            tables.append(model.recommend(np.array(data.everyone()), pattern, LIST_LENGTH)[0])
        times.append(found["wall"])
    return {"lists": tables, "wall": times}


def implicit_serve(data: Data) -> Found:
    model = _implicit(data.matrix()[:-1, :-1], 64, 30, 2)
    with clock() as found:
        model.similar_items(np.arange(data.shape[1] - 1), LIST_LENGTH + 1)
    return {"similar": found["wall"]}


def _pipeline(dataset: Any, name: str, **settings: Any) -> Any:
    from lenskit import topn_pipeline

    pipeline = topn_pipeline(lenskit_scorer(name, **settings))
    pipeline.train(dataset)
    return pipeline


def _batch(pipeline: Any, data: Data) -> tuple[np.ndarray, float]:
    from lenskit import batch

    with clock() as found:
        lists = batch.recommend(pipeline, list(data.everyone()), LIST_LENGTH, n_jobs=1)
    top = np.full((len(data.everyone()), LIST_LENGTH), -1)
    for key, items in lists.items():
        top[key.user_id, : len(items)] = items.ids()
    return top, found["wall"]


def lenskit_knn(data: Data, neighbours: list[int]) -> Found:
    """On the pattern, which ranks far better than its explicit form."""
    from lenskit.data import from_interactions_df

    dataset, tables, times = from_interactions_df(data.frame()), [], []
    for count in neighbours:
        with clock() as found:
            pipeline = _pipeline(dataset, "knn", max_nbrs=count, feedback="implicit")
            tables.append(_batch(pipeline, data)[0])
        times.append(found["wall"])
    return {"lists": tables, "wall": times}


def lenskit_serve(data: Data, save: str) -> Found:
    """A factor model, which is the quickest of LensKit's personal scorers to serve."""
    from lenskit import recommend
    from lenskit.data import ItemList, RecQuery, from_interactions_df

    pipeline = _pipeline(from_interactions_df(data.frame()), "als", embedding_size=50, epochs=5)
    Path(save).write_bytes(pickle.dumps(pipeline))

    def fold_in(_: int, items: np.ndarray, values: np.ndarray) -> None:
        query = RecQuery(history_items=ItemList(item_ids=items, rating=values))
        recommend(pipeline, query, LIST_LENGTH)

    top, wall = _batch(pipeline, data)
    return {
        "lists": [top],
        "wall": [wall],
        "one": latency(lambda user, *_: recommend(pipeline, user, LIST_LENGTH), data.histories()),
        "fold_in": latency(fold_in, data.histories()),
    }

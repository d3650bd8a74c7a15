"""The peers' rating predictions. Each peer's own dataset object is built off the clock."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.worker import Data, Found, clock


def lenskit_scorer(name: str, **settings: Any) -> Any:
    from lenskit.als import BiasedMFScorer
    from lenskit.basic import BiasScorer
    from lenskit.knn import ItemKNNScorer

    return {"bias": BiasScorer, "als": BiasedMFScorer, "knn": ItemKNNScorer}[name](**settings)


def lenskit(data: Data, name: str, **settings: Any) -> Found:
    """The scorer is called without a pipeline, which is LensKit's fastest way."""
    import pandas as pd
    from lenskit.data import ItemList, RecQuery, from_interactions_df

    dataset, scorer = from_interactions_df(data.frame()), lenskit_scorer(name, **settings)
    groups = pd.Series(data.test_users).groupby(data.test_users).indices
    predictions = np.empty(len(data.test_users))
    with clock() as found:
        scorer.train(dataset)
        for user, rows in groups.items():
            rated = name == "knn" and user in data.everyone()
            query = RecQuery(user_id=user, history_items=dataset.user_row(user) if rated else None)
            predictions[rows] = scorer(query, ItemList(item_ids=data.test_items[rows])).scores()
    return found | {"predictions": predictions}


def surprise(data: Data, name: str, **settings: Any) -> Found:
    import surprise

    reader = surprise.Reader(rating_scale=(float(data.values.min()), float(data.values.max())))
    train = surprise.Dataset.load_from_df(data.frame(), reader).build_full_trainset()
    pairs = list(zip(data.test_users.tolist(), data.test_items.tolist(), strict=True))
    with clock() as found:
        model = getattr(surprise, name)(**settings).fit(train)
        found["predictions"] = [model.predict(*pair).est for pair in pairs]
    return found


def sklearn_svd(data: Data, rank: int, iterations: int) -> Found:
    """On z-scored items, by the faster of scikit-learn's two solvers."""
    from sklearn.decomposition import TruncatedSVD

    runs = []
    for solver in "arpack", "randomized":
        with clock() as found:
            counts = np.bincount(data.items, minlength=data.shape[1])
            means = (np.bincount(data.items, data.values, len(counts)) + data.values.mean()) / (
                counts + 1
            )
            centred = data.values - means[data.items]
            squares = np.bincount(data.items, centred**2, len(counts)) + data.values.var()
            spreads = np.sqrt(squares / (counts + 1))
            model = TruncatedSVD(rank, algorithm=solver, n_iter=iterations, random_state=0)
            left = model.fit_transform(data.matrix((centred / spreads[data.items]).astype("f4")))
            users, items = data.test_users, data.test_items
            scores = np.einsum("ij,ij->i", left[users], model.components_.T[items])
            found["predictions"] = means[items] + spreads[items] * scores
        runs.append(found)
    return min(runs, key=lambda found: found["cpu"])


def _block(pattern: Any, implicit: bool) -> Any:
    """A side's one-hot ids and, as in SVD++, its partners over the root of their count."""
    partners = sparse.diags(np.maximum(pattern.getnnz(1), 1) ** -0.5) @ pattern
    return sparse.hstack([sparse.eye(pattern.shape[0]), *[partners] * implicit]).tocsr()


def myfm(
    data: Data,
    likelihood: str,
    implicit: list[str],
    rank: int,
    iterations: int,
    predict: bool,
    by_pair: Sequence[Any] = (),
    by_item: Sequence[Any] = (),
) -> Found:
    """With relation blocks. A running mean of predictions stands in for the stored samples.

    `by_pair` and `by_item` are groups of further columns; the first have the test rows last.
    `sweep_cpu` and `sweep_wall` are the median iteration's, without predicting.
    """
    import time

    import myfm
    from scipy.special import ndtr

    pattern, probit = data.matrix(), likelihood == "probit"
    blocks = _block(pattern, "user" in implicit), _block(pattern.T.tocsr(), "item" in implicit)
    blocks = blocks[0], sparse.hstack([blocks[1], *by_item]).tocsr()
    count = len(data.users)
    empty = sparse.csr_matrix((count + len(data.test_users), 0))
    own_columns = sparse.hstack([empty, *by_pair]).tocsr()
    train, test = (
        [myfm.RelationBlock(rows, block) for rows, block in zip(sides, blocks, strict=True)]
        for sides in ((data.users, data.items), (data.test_users, data.test_items))
    )
    groups = [part.shape[1] for part in by_pair]
    for side, (own, other) in ("user", data.shape), ("item", data.shape[::-1]):
        groups += [own, other][: 1 + (side in implicit)]
    groups += [part.shape[1] for part in by_item]
    levels, numbers = np.unique(data.values, return_inverse=True)
    asked = own_columns[count:]
    total, burn_in, marks = np.zeros(len(data.test_users)), min(5, iterations // 2), []

    def callback(step: int, sample: Any, *_: Any) -> tuple[bool, None]:
        entered = time.perf_counter(), time.process_time()
        if predict and step >= burn_in:
            scores = sample.predict_score(asked, test)
            if probit:
                scores = levels[0] + ndtr(scores[:, None] - sample.cutpoints[0]) @ np.diff(levels)
            total[:] += scores
        marks.append(np.array([entered, (time.perf_counter(), time.process_time())]))
        return False, None

    model = (myfm.MyFMOrderedProbit if probit else myfm.MyFMRegressor)(rank=rank, random_seed=42)
    options = {"n_iter": iterations, "n_kept_samples": 1, "group_shapes": groups}
    with clock() as found:
        targets = numbers if probit else data.values
        model.fit(own_columns[:count], targets, train, callback=callback, **options)
    wall, cpu = np.median([after[0] - before[1] for before, after in pairwise(marks)], axis=0)
    found |= {"sweep_wall": wall, "sweep_cpu": cpu}
    return found | ({"predictions": total / (iterations - burn_in)} if predict else {})


def pyg_lightgcn(data: Data, rank: int, layers: int, epochs: int) -> Found:
    """PyTorch Geometric's network, trained as ours is: full batches, on the biases' residuals."""
    import torch
    from torch_geometric.nn.models import LightGCN

    torch.manual_seed(0)
    n_users, n_items = data.shape.tolist()
    model = LightGCN(n_users + n_items, rank, layers, normalize=False)
    optimiser = torch.optim.Adam(model.parameters(), 0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs)
    with clock() as found:
        mean, pattern = data.values.mean(), data.matrix()
        by_user, by_item = pattern.getnnz(1), pattern.getnnz(0)
        user_bias = np.zeros(n_users)
        for _ in range(10):
            rest = data.values - mean - user_bias[data.users]
            item_bias = np.bincount(data.items, rest, n_items) / (by_item + 3)
            rest = data.values - mean - item_bias[data.items]
            user_bias = np.bincount(data.users, rest, n_users) / (by_user + 5)
        rest -= user_bias[data.users]
        targets = torch.tensor(rest / rest.std(), dtype=torch.float32)
        links = data.matrix((1.0 * by_user[data.users] * by_item[data.items]) ** -0.5).astype("f4")
        graph = sparse.bmat([[None, links], [links.T, None]], "csr")
        graph = torch.sparse_csr_tensor(graph.indptr, graph.indices, graph.data, graph.shape)
        train, test = (
            torch.tensor(np.stack([users, n_users + items]), dtype=torch.int64)
            for users, items in ((data.users, data.items), (data.test_users, data.test_items))
        )
        penalty = 0.9 * np.sqrt(len(rest) / data.shape).sum() / (layers + 1) ** 2
        for _ in range(epochs):
            optimiser.zero_grad()
            error = (model(graph, train) - targets).square().sum()
            (error + penalty * model.embedding.weight.square().sum()).backward()
            optimiser.step()
            schedule.step()
        biases = mean + user_bias[data.test_users] + item_bias[data.test_items]
        found["predictions"] = biases + rest.std() * model(graph, test).detach().numpy()
    return found

from itertools import product

import numpy as np
import pytest
from pydantic import ValidationError
from small_ratings import SCALES, all_scores, as_ratings, small_matrix

from blendrec import parallel
from blendrec.models.base import Context, Pairs
from blendrec.models.knn import KNN, KNNParams
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Shape
from blendrec.stages.similarity import kernels, stage
from blendrec.stages.similarity.stage import Similarity, SimilarityParams
from blendrec.storage import store

MEASURES = [
    *product(["cosine", "pcc"], kernels.WEIGHTINGS, ["all", "corated"]),
    ("sigra", "none", "all"),
]


def plain_similarity(matrix, measure, weighting, norms, beta):
    rated = ~np.isnan(matrix)
    low, high = np.nanmin(matrix), np.nanmax(matrix)
    if measure == "sigra" and low <= 0:
        matrix = 1 + 4 * (matrix - low) / (high - low)
    out = np.zeros((len(matrix),) * 2)
    for a, b in product(range(len(matrix)), repeat=2):
        both, x, y = rated[a] & rated[b], matrix[a], matrix[b]
        n, sizes = both.sum(), rated[a].sum() + rated[b].sum()
        if a == b or n == 0:
            continue
        if measure == "sigra":
            ratios = np.minimum(x, y)[both] / np.maximum(x, y)[both]
            out[a, b] = ratios.mean() / (1 + np.exp(-sizes / (2 * n)))
            continue
        if measure == "pcc":
            x, y = x - np.nanmean(x), y - np.nanmean(y)
        cover = both if norms == "corated" else slice(None)
        norm = np.sqrt(np.nansum(x[cover] ** 2) * np.nansum(y[cover] ** 2))
        weights = 1, 2 * n / sizes, min(n, beta) / beta, 1 / (1 + np.exp(-n / 2))
        weight = weights[kernels.WEIGHTINGS.index(weighting)]
        out[a, b] = weight * x[both] @ y[both] / norm if norm else 0
    return out


def plain_prediction(matrix, k, zscore):
    """Scores and similarity sums by user neighbours, but for the unrated last row and column."""
    similar = plain_similarity(matrix, "pcc", "normal", "all", 1)
    matrix = matrix[:-1, :-1]
    means = np.nanmean(matrix, axis=1)
    scales = np.nanstd(matrix, axis=1) if zscore else np.ones_like(means)
    scores, mass = np.zeros((2, *matrix.shape))
    for a, column in np.ndindex(matrix.shape):
        near = [b for b in np.flatnonzero(~np.isnan(matrix[:, column])) if similar[a, b] > 0]
        near = sorted(near, key=lambda b: -similar[a, b])[: None if k == "all" else k]
        mass[a, column] = similar[a, near].sum()
        votes = similar[a, near] @ ((matrix[near, column] - means[near]) / scales[near])
        scores[a, column] = means[a] + scales[a] * votes / (mass[a, column] or 1)
    return scores.clip(np.nanmin(matrix), np.nanmax(matrix)), mass


def fit(matrix, **settings):
    return KNN.fit(KNNParams(**settings), as_ratings(matrix), Context())


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(("measure", "weighting", "norms"), MEASURES)
def test_similarities_follow_their_formulas(measure, weighting, norms, scale):
    matrix = small_matrix(scale=scale, density=0.4)
    for side, oriented in ("user", matrix), ("item", matrix.T):
        settings = {"measure": measure, "weighting": weighting, "norms": norms, "beta": 3}
        built = Similarity.build(SimilarityParams(side=side, **settings), as_ratings(matrix))
        np.testing.assert_allclose(built.matrix, plain_similarity(oriented, **settings), atol=2e-6)


@pytest.mark.parametrize("zscore", [False, True])
@pytest.mark.parametrize("k", [1, 3, "all"])
def test_predictions_follow_their_formula(k, zscore):
    matrix = small_matrix(scale="continuous", density=0.6)
    by_user, user_mass = plain_prediction(matrix, k, zscore)
    by_item, item_mass = (part.T for part in plain_prediction(matrix.T, k, zscore))
    both = np.average([by_user, by_item], 0, [0.3 * (user_mass + 1e-15), 0.7 * (item_mass + 1e-15)])
    for axis, expected in {"user": by_user, "item": by_item, "both": both}.items():
        model = fit(matrix, axis=axis, k=k, zscore=zscore, user_weight=0.3)
        np.testing.assert_allclose(all_scores(model, expected.shape), expected, atol=1e-3)


def test_tied_neighbours_share_the_last_places():
    weights = np.array([0.5, 0.9, 0.5, -1, 0.5, 0.1, 0.5], np.float32)
    values = np.array([1, 10, 2, 100, 3, 1000, 6], np.float32)
    assert kernels._vote(weights, values, 3) == pytest.approx((9 + 2 * 0.5 * 3, 1.9))


@pytest.mark.parametrize("settings", [{}, {"norms": "corated"}, {"measure": "sigra"}])
def test_scores_are_the_same_without_a_matrix_and_on_two_threads(settings, monkeypatch):
    matrix = small_matrix(300, 40, density=0.1)
    expected = all_scores(fit(matrix, axis="both", k=3, **settings), matrix.shape)
    monkeypatch.setattr(stage, "LARGE_MATRIX_BYTES", 0)
    with parallel.threads(2):
        model = fit(matrix, axis="both", k=3, **settings)
        assert model.user.similarity.matrix is None
        np.testing.assert_array_equal(all_scores(model, matrix.shape), expected)


def test_a_saved_model_leaves_out_a_large_shared_matrix(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "SMALL_MATRIX_BYTES", 0)
    matrix, params = small_matrix(), KNNParams(axis="both", k=3)
    stages = {}
    for key, asked in params.stages().items():
        store.save(Similarity.build(asked, as_ratings(matrix)), tmp_path / key)
        stages[key] = store.load(Similarity, tmp_path / key)
    model = KNN.fit(params, as_ratings(matrix), Context(stages=stages))
    assert np.shares_memory(model.user.similarity.borrowed, stages["user_similarity"].matrix)
    store.save(model, tmp_path / "model")
    assert all(np.load(path).ndim == 1 for path in (tmp_path / "model").glob("*.npy"))
    loaded = store.load(KNN, tmp_path / "model")
    np.testing.assert_array_equal(all_scores(loaded, matrix.shape), all_scores(model, matrix.shape))


def test_a_million_users_need_no_square_matrix():
    users = np.arange(1_000_000, dtype=np.int32).repeat(2)
    items = (users // 2 * 2 + np.tile([0, 1], 1_000_000)).astype(np.int32)
    train = Ratings(users, items, (1 + 4 * (items % 2)).astype(np.float32), 1_000_001, 1_000_001)
    params = KNNParams(axis="user")
    assert params.cost(train.shape).bytes < 1e9
    scores = KNN.fit(params, train, Context()).score(Pairs(users, items))
    np.testing.assert_allclose(scores, train.values, atol=1e-5)


@pytest.mark.parametrize("measure", ["pcc", "sigra"])
@pytest.mark.parametrize("axis", ["user", "item", "both"])
def test_a_folded_in_user_gets_the_scores_of_a_trained_one(axis, measure):
    matrix = small_matrix(scale="continuous")
    model = fit(matrix, axis=axis, measure=measure, k=4, zscore=True)
    folded = model.fold_in(as_ratings(matrix[[5]]), Context())
    unseen = np.isnan(matrix[5])
    expected = all_scores(model, matrix.shape)[5, unseen]
    np.testing.assert_allclose(all_scores(folded, (1, 15))[0, unseen], expected, atol=1e-4)


def test_the_papers_grid_shares_its_similarities():
    measures = [(measure, weighting) for measure, weighting, norms in MEASURES if norms == "all"]
    grid = [
        KNNParams(axis=axis, measure=measure, weighting=weighting, k=k)
        for axis in ("user", "item", "both")
        for measure, weighting in measures
        for k in (1, 3, 6, 10, 30, "all")
    ]
    asked = {asked for params in grid for asked in params.stages().values()}
    assert (len(grid), len(asked)) == (162, 22)
    betas = {(each.side, each.beta) for each in asked if each.weighting == "significance"}
    assert betas == {("user", 7), ("item", 70), ("user", 20), ("item", 20)}


def test_sigra_takes_no_weighting():
    assert KNNParams(measure="sigra").weighting == "none"
    with pytest.raises(ValidationError, match="its own weighting"):
        KNNParams(measure="sigra", weighting="normal")


def test_a_low_memory_limit_drops_the_matrix_from_the_cost(monkeypatch):
    params, shape = KNNParams(axis="user"), Shape(10_000, 1_000, 1_000_000)
    monkeypatch.setenv("BLENDREC_MEMORY_GB", "8")
    assert params.cost(shape).bytes > 4e8
    monkeypatch.setenv("BLENDREC_MEMORY_GB", "0.3")
    assert params.cost(shape).bytes < 1e8

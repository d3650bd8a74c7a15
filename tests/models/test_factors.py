import numpy as np
import pytest
from small_ratings import all_scores, as_ratings, small_matrix

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.models import als, funksvd
from blendrec.models.als import ALS, ALSParams
from blendrec.models.base import Context
from blendrec.models.funksvd import FunkSVD, FunkSVDParams
from blendrec.models.shared.factors import Embeddings
from blendrec.models.svd import SVD


def fit(family, matrix, context=None, **settings):
    return family.fit(family.Params(**settings), as_ratings(matrix), context or Context())


def random_side(count, rank, biases, seed):
    values = np.random.default_rng(seed).normal(0, 0.3, (count, rank + 1)).astype(np.float32)
    return Embeddings(values[:, :-1].copy(), values[:, -1] * biases)


@pytest.mark.parametrize("rank", [2, 40])
def test_svd_is_numpys_on_the_z_scored_items(rank):
    matrix = small_matrix(60, 30, "continuous")
    rated = matrix[:, :-1]
    means, deviations = np.nanmean(rated, axis=0), np.nanstd(rated, axis=0)
    u, s, vt = np.linalg.svd(np.nan_to_num((rated - means) / deviations), full_matrices=False)
    expected = means + deviations * (u[:, :rank] * s[:rank] @ vt[:rank])
    scores = all_scores(fit(SVD, matrix, rank=rank), expected.shape)
    np.testing.assert_allclose(scores, expected, atol=1e-3)


@pytest.mark.parametrize("rank", [1, 3, 14, 15, 50])
@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize(("per_rating", "bias_penalty"), [(False, 2.0), (True, None)])
def test_als_solves_each_rows_ridge_regression(rank, biases, per_rating, bias_penalty):
    matrix = small_matrix(6, 3 * als.CHUNK, density=0.9)
    matrix[0, 2:] = matrix[1, 70:] = np.nan
    fixed = random_side(matrix.shape[1], rank, biases, seed=0)
    settings = {"per_rating": per_rating, "bias_regularisation": bias_penalty}
    params = ALSParams(rank=rank, biases=biases, regularisation=0.3, **settings)
    found, squares = als.solve(params, as_ratings(matrix).by_user, fixed)
    expected, errors = np.zeros((6, rank + 1)), 0
    for row, rated in enumerate(~np.isnan(matrix[:-1])):
        x = np.c_[fixed.factors[rated], np.full(rated.sum(), float(biases))]
        y = matrix[row, rated] - fixed.bias[rated]
        penalty = 0.3 * rated.sum() if per_rating else 0.3
        penalties = np.diag([penalty] * rank + [bias_penalty or penalty])
        expected[row] = np.linalg.solve(x.T @ x + penalties, x.T @ y)
        errors += ((x @ expected[row] - y) ** 2).sum()
    np.testing.assert_allclose(np.c_[found.factors, found.bias], expected, atol=1e-3)
    assert squares == pytest.approx(errors, rel=1e-3)


def test_als_is_the_same_on_two_threads():
    matrix = small_matrix(2000, 100)
    with parallel.threads(1):
        expected = all_scores(fit(ALS, matrix, epochs=2), matrix.shape)
    with parallel.threads(2):
        scores = all_scores(fit(ALS, matrix, epochs=2), matrix.shape)
    np.testing.assert_array_equal(scores, expected)


@pytest.mark.parametrize("rank", [3, 37])
@pytest.mark.parametrize("biases", [False, True])
def test_funksvd_takes_plain_gradient_steps(rank, biases):
    train = as_ratings(small_matrix())
    users, items = random_side(24, rank, biases, seed=0), random_side(15, rank, biases, seed=1)
    found = users.factors, items.factors, users.bias, items.bias
    p, q, b, c = expected = [part.astype(np.float64) for part in found]
    for u, i, rating in zip(train.users, train.items, train.values, strict=True):
        error = rating - p[u] @ q[i] - b[u] - c[i]
        p[u], q[i] = 0.998 * p[u] + 0.02 * error * q[i], 0.998 * q[i] + 0.02 * error * p[u]
        b[u], c[i] = (0.998 * bias + 0.02 * error * biases for bias in (b[u], c[i]))
    params = FunkSVDParams(rank=rank, biases=biases, learning_rate=0.02, regularisation=0.1)
    funksvd._epoch(params, train, users, items, both=True)
    for ours, plain in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-4)


@pytest.mark.parametrize("family", [ALS, FunkSVD])
def test_defaults_recover_planted_factors(family):
    truth = small_matrix(150, 60, "continuous", density=1, noise=0)[:-1, :-1]
    scores = all_scores(fit(family, small_matrix(150, 60, "continuous")), truth.shape)
    assert np.std(scores - truth) < 0.45 * np.std(truth)


@pytest.mark.parametrize("family", [ALS, FunkSVD])
def test_without_biases_or_normalising_a_score_is_the_inner_product(family):
    matrix = small_matrix(80, 40)
    model = fit(family, matrix, biases=False, normalise="none", regularisation=0.05)
    scores = all_scores(model, matrix.shape)
    np.testing.assert_allclose(scores, model.users.factors @ model.items.factors.T, atol=1e-4)
    assert np.nanmean((scores - matrix) ** 2) < np.nanvar(matrix)


@pytest.mark.parametrize(
    ("family", "settings"),
    [(ALS, {"regularisation": 1}), (FunkSVD, {"learning_rate": 0.03, "regularisation": 0})],
)
def test_early_stopping_refits_all_ratings_for_the_best_epochs(family, settings):
    matrix, context = small_matrix(80, 40, noise=1), Context()
    model = fit(family, matrix, context, early_stopping=True, epochs=99, patience=4, **settings)
    errors = [point["validation"] for point in context.progress.curve]
    assert model.epochs == 1 + np.argmin(errors) == len(errors) - 4
    plain = fit(family, matrix, early_stopping=False, epochs=model.epochs, **settings)
    np.testing.assert_array_equal(all_scores(model, matrix.shape), all_scores(plain, matrix.shape))


@pytest.mark.parametrize("early_stopping", [False, True])
def test_divergence_names_the_setting_to_change(early_stopping):
    with pytest.raises(
        BlendrecError, match=r"FunkSVD diverged in epoch \d+. Lower `learning_rate`"
    ):
        fit(FunkSVD, small_matrix(), learning_rate=2, early_stopping=early_stopping)


def test_als_with_singular_systems_stops_with_a_message():
    with pytest.raises(BlendrecError, match=r"ALS diverged in epoch \d+. Raise `regularisation`"):
        fit(ALS, small_matrix(), rank=30, regularisation=1e-30)


@pytest.mark.parametrize(("family", "tolerance"), [(SVD, 1e-4), (ALS, 0.02), (FunkSVD, 0.15)])
def test_a_folded_in_user_gets_about_the_scores_of_a_trained_one(family, tolerance):
    matrix = small_matrix(150, 60)
    model = fit(family, matrix)
    expected = all_scores(model, matrix.shape)
    for user in range(5):
        folded = all_scores(model.fold_in(as_ratings(matrix[[user]]), Context()), (1, 60))
        assert np.abs(folded - expected[user]).mean() < tolerance
    np.testing.assert_array_equal(all_scores(model, matrix.shape), expected)

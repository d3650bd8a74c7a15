"""Similar items, against dense NumPy."""

import numpy as np
import pytest

from blendrec import parallel
from blendrec.kernels.sparse import Rows
from blendrec.rankers.similar import partial, table
from blendrec.rankers.similar.shared_users import SHRINKAGE
from blendrec.rankers.similar.table import FEATURES, KEPT, SimilarItems
from blendrec.ratings import KnownPairs

ITEMS, UNPICKED = 50, 3
RNG = np.random.default_rng(0)
SEEN = RNG.random((200, ITEMS)) < np.linspace(0.6, 0.01, ITEMS)
SEEN[:, -UNPICKED:] = False
RATINGS = SEEN * RNG.integers(1, 6, SEEN.shape)
LOOKS = RNG.random((ITEMS, 6)) * (RNG.random((ITEMS, 6)) < 0.6)
EVERY = np.arange(ITEMS)


def sparse(matrix):
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Rows(starts, columns.astype("i4"), matrix[rows, columns].astype("f4"), matrix.shape[1])


def fit(ratings=RATINGS, looks=None):
    users, items = (own.astype("i4") for own in np.nonzero(SEEN))
    known = KnownPairs(users, items, np.ones(len(users), "f4"), *SEEN.shape, False)
    ratings, looks = (None if own is None else sparse(own) for own in (ratings, looks))
    return SimilarItems.fit(known, ratings, looks)


def partials(matrix, ridge):
    inverse = np.linalg.inv(matrix.T @ matrix + ridge * np.eye(ITEMS))
    return -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))


def expected(ratings=RATINGS, looks=None):
    shared = SEEN.T.astype(float) @ SEEN
    sizes = np.sqrt(shared.diagonal().clip(1))
    correlations = partials(SEEN.astype(float), partial.PATTERN_RIDGE)
    if ratings is not None:
        gaps = SEEN * (ratings - ratings.sum(1, keepdims=True) / SEEN.sum(1, keepdims=True))
        correlations = (correlations + partials(gaps / gaps[SEEN].std(), partial.RATINGS_RIDGE)) / 2
    cosines, picked = shared / np.outer(sizes, sizes), shared.diagonal() > 0
    mean = cosines[np.outer(picked, picked) & ~np.eye(ITEMS, dtype=bool)].mean()
    share = max(1 / (1 + (mean / partial.CROWDED) ** 4), 0.001)
    scores = share * cosines * shared / (shared + SHRINKAGE) + (1 - share) * correlations.clip(0)
    scores *= 1 - FEATURES
    if looks is not None:
        units = looks / np.linalg.norm(looks, axis=1, keepdims=True).clip(1e-9)
        is_compared = (scores > 0) | (shared.diagonal() < table.FEW_USERS)[:, None]
        scores += FEATURES * units @ units.T * is_compared
    np.fill_diagonal(scores, 0)
    return scores, shared


@pytest.mark.parametrize("ratings", [None, RATINGS])
@pytest.mark.parametrize("looks", [None, LOOKS])
def test_a_score_is_the_sum_of_its_parts(ratings, looks):
    found, (scores, shared) = fit(ratings, looks).of(EVERY, 6), expected(ratings, looks)
    rows, _ = used = np.nonzero(np.isfinite(found.scores))
    best = -np.sort(-scores)[:, :6]
    np.testing.assert_allclose(found.scores.clip(0), best, atol=1e-5)
    np.testing.assert_allclose(found.scores[used], scores[rows, found.items[used]], atol=1e-5)
    assert (found.support[used] == shared[rows, found.items[used]]).all()


def test_the_scale_of_the_ratings_and_the_threads_change_nothing():
    with parallel.threads(2):
        other = fit(SEEN * (20 * RATINGS + 7), LOOKS)
    np.testing.assert_allclose(other.scores, fit(RATINGS, LOOKS).scores, atol=1e-6)


@pytest.mark.parametrize(("density", "least", "most"), [(0.005, 0.95, 1), (0.2, 0, 0.01)])
def test_cosines_count_where_items_share_few_users_by_chance(density, least, most):
    seen = np.random.default_rng(1).random((5000, ITEMS)) < density
    assert least < partial.cosine_share(sparse(seen)) < most


def test_items_beyond_the_head_are_listed_by_their_cosines(monkeypatch):
    monkeypatch.setattr(partial, "HEAD", 10)
    similar, shared = fit(), expected()[1]
    cosines = shared[30] / np.sqrt(shared[30, 30] * shared.diagonal().clip(1))
    found = similar.of(np.array([30]), 5).scores[0] / similar.cosine_weight
    cosines *= (EVERY != 30) * shared[30] / (shared[30] + SHRINKAGE)
    np.testing.assert_allclose(found, -np.sort(-cosines)[:5], rtol=1e-5)


@pytest.mark.parametrize("looks", [None, LOOKS])
def test_a_longer_or_filtered_list_is_cut_from_the_whole_one(looks, monkeypatch):
    monkeypatch.setattr(table, "KEPT", 4)
    similar, passing = fit(looks=looks), EVERY % 3 == 0
    whole = similar.of(EVERY, 10**9).rows(ITEMS)
    assert whole.matrix().toarray()[(expected()[1] > 0) & ~np.eye(ITEMS, dtype=bool)].all()
    assert len(set(zip(whole.owners(), whole.columns, strict=True))) == len(whole.columns)
    assert (np.diff(whole.values)[whole.ranks()[1:] > 0] <= 0).all()
    for n, mask in (3, None), (KEPT, None), (5, passing):
        allowed = whole if mask is None else whole.where(mask[whole.columns])
        start = allowed.where(allowed.ranks() < n)
        np.testing.assert_equal(similar.of(EVERY, n, mask).rows(ITEMS).arrays, start.arrays)


def test_a_basket_has_the_mean_scores_and_none_of_its_own_items():
    basket, similar = np.array([3, 8, 3, 20]), fit()
    means = similar.of(np.unique(basket), ITEMS).rows(ITEMS).matrix().toarray().mean(axis=0)
    means[basket] = 0
    found = similar.of_basket(basket, 5)
    assert found.items[0].tolist() == np.argsort(-means)[:5].tolist()
    np.testing.assert_allclose(found.scores[0], means[found.items[0]], rtol=1e-5)

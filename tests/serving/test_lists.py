"""Lists and their quality, against dense NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import ndcg_score

from blendrec.evaluation.lists import list_quality
from blendrec.rankers import picks as picking
from blendrec.rankers import top
from blendrec.rankers.quality import ranking_table
from blendrec.rankers.similar import SHRINKAGE
from blendrec.ratings import Pairs


@pytest.fixture(scope="module")
def seen(model, ratings):
    users, items = model.catalogue.users, model.catalogue.items
    matrix = np.zeros((users.slots, items.slots))
    matrix[
        users.indices(ratings["user"].astype(str)), items.indices(ratings["item"].astype(str))
    ] = 1
    return matrix


@pytest.fixture(scope="module")
def everything(model, ratings):
    """Predictions of all unseen pairs."""
    pairs = pd.MultiIndex.from_product([ratings["user"].unique(), ratings["item"].unique()])
    unseen = pairs.difference(pd.MultiIndex.from_frame(ratings[["user", "item"]]))
    return model.predict(unseen.to_frame(index=False, name=["user", "item"]))


@pytest.mark.parametrize("order", ["chance", "rating"])
def test_a_list_longer_than_the_catalogue_is_every_unseen_item(model, everything, order):
    lists = model.recommend(n=10**12, order=order)
    both = lists.merge(everything, on=["user", "item"], validate="1:1")
    assert len(both) == len(lists) == len(everything)
    np.testing.assert_allclose(both["prediction_x"], both["prediction_y"], atol=1e-5)
    liked = norm.sf(model.ranker.liked, both["prediction_y"], both["std"])
    np.testing.assert_allclose(both["chance_liked"], liked, atol=1e-4)
    by_user = lists.groupby("user")
    assert (by_user["score"].diff().dropna() <= 0).all()
    assert (lists["rank"] == by_user.cumcount() + 1).all()


def test_by_rating_is_the_highest_predictions(model, everything):
    expected = everything.groupby("user")["prediction"].nlargest(5)
    found = model.recommend(n=5, order="rating").sort_values(["user", "rank"])
    np.testing.assert_allclose(found["score"], expected, atol=1e-5)


def test_shortlists_are_the_likeliest_picks(model, seen):
    picker, gram = model.ranker.picks, seen.T @ seen
    head, ridge = np.flatnonzero(picker.ease.places >= 0), 0.7 * seen.sum() ** 0.5
    assert len(head) == 40
    inverse = np.linalg.inv(gram[np.ix_(head, head)] + ridge * np.eye(len(head)))
    links = np.zeros_like(gram)
    np.put_along_axis(links, picker.links, 1, axis=1)
    links *= gram / (gram.diagonal()[:, None] + ridge)
    links[np.ix_(head, head)] = 0
    counts = seen.sum(axis=1, keepdims=True).clip(1)
    scores = seen @ links / np.sqrt(counts) + picking.POPULARITY * seen.mean(axis=0) / counts
    scores[:, head] += (seen[:, head] @ (-inverse / inverse.diagonal())).clip(0)
    scores[(seen > 0) | (gram.diagonal() == 0)] = -np.inf
    for length in 3, 50:
        items, found = picker.shortlists(model.ranker.seen, np.arange(len(seen)), length)
        np.testing.assert_allclose(found, -np.sort(-scores)[:, :length], atol=1e-5)
        own = np.take_along_axis(scores, items, axis=1)
        np.testing.assert_allclose(found[items >= 0], own[items >= 0], atol=1e-5)


def test_blocks_and_company_change_no_list(model, monkeypatch):
    whole = model.recommend()
    monkeypatch.setattr(top, "BLOCK_PAIRS", 700)
    pd.testing.assert_frame_equal(model.recommend(), whole, atol=1e-5)
    some = pd.concat([whole[whole["user"] == user] for user in "737"], ignore_index=True)
    pd.testing.assert_frame_equal(model.recommend([7, 3, 7]), some, atol=1e-5)


def test_similar_items_are_shrunk_cosines(model, seen):
    shared, items = seen.T @ seen, model.catalogue.items
    sizes = np.sqrt(shared.diagonal().clip(1))
    scores = shared / np.outer(sizes, sizes) * shared / (shared + SHRINKAGE)
    np.fill_diagonal(scores, 0)
    found = model.similar(n=6)
    at = items.indices(found["item"]), items.indices(found["similar_item"])
    best = -np.sort(-scores)[:, :6]
    np.testing.assert_allclose(found["score"], best[best > 0], rtol=1e-5)
    np.testing.assert_allclose(found["score"], scores[at], rtol=1e-5)
    assert (found["support"] == shared[at]).all()
    assert len(model.similar(n=10**12)) == np.count_nonzero(scores)


def test_list_quality_is_scikit_learns():
    rng = np.random.default_rng(0)
    scores, liked = rng.random((30, 40)), rng.random((30, 40)) < np.linspace(0, 0.4, 30)[:, None]
    users = np.flatnonzero(liked.any(axis=1))
    best = np.argsort(-scores[users])[:, :5]
    lists = {"user": users.repeat(5), "rank": np.tile(np.arange(1, 6), len(users))}
    found = list_quality([lists | {"item": best.ravel()}], users, liked.nonzero(), 5, 41)
    recall = np.take_along_axis(liked[users], best, axis=1).sum(1) / liked[users].sum(1)
    assert found["ndcg"] == pytest.approx(ndcg_score(liked[users], scores[users], k=5))
    assert found["recall"] == pytest.approx(recall.mean())
    assert found["coverage"] == len(set(best.flat)) / 40


def test_the_popularity_baseline_lists_the_most_picked_unseen_items(model, seen):
    users = np.arange(20)
    favourites = np.where(seen[users] > 0, -1, seen.sum(axis=0)).argmax(axis=1)
    held_out = Pairs(users, favourites), np.full(20, 5)
    table = ranking_table(model.ranker, model.predict_indices, *held_out, 1)
    assert table.set_index("order")["ndcg"]["popularity"] == 1
    assert list(table["order"]) == ["chance", "rating", "popularity"]


@pytest.mark.parametrize("order", ["chance", "rating"])
def test_a_shorter_list_is_the_start_of_a_longer_one(model, order, monkeypatch):
    monkeypatch.setattr(top, "FEWEST_CANDIDATES", 1)  # As few as 50 are in a large catalogue.
    monkeypatch.setattr(top, "SHORTLIST", 1)
    whole = model.recommend(n=10**6, order=order)
    for n in 1, 3, 10:
        start = whole[whole["rank"] <= n].reset_index(drop=True)
        pd.testing.assert_frame_equal(model.recommend(n=n, order=order), start, atol=1e-5)

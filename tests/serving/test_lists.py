"""Lists with ratings, against dense NumPy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from blendrec.blend.lists import blend, top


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
    liked = norm.sf(model.lister.liked, both["prediction_y"], both["std"])
    np.testing.assert_allclose(both["chance_liked"], liked, atol=1e-4)
    by_user = lists.groupby("user")
    assert (by_user["score"].diff().dropna() <= 0).all()
    assert (lists["rank"] == by_user.cumcount() + 1).all()


def test_the_score_is_the_chance_of_a_pick_and_of_liking_with_hits_damped(model):
    lister, lists = model.lister, model.recommend(3)
    asked = lister.histories.take(model.catalogue.users.indices(lists["user"][:1]))
    picks = lister.blend.shortlists(lister.panel.candidates(asked, top.PROPOSED)).matrix()
    items = model.catalogue.items.indices(lists["item"])
    expected = picks.toarray()[0, items] / lister.panel.item_counts[items] ** 0.1
    np.testing.assert_allclose(lists["score"], expected * lists["chance_liked"], rtol=1e-4)


def test_by_rating_is_the_highest_predictions(model, everything):
    expected = everything.groupby("user")["prediction"].nlargest(5)
    found = model.recommend(n=5, order="rating").sort_values(["user", "rank"])
    np.testing.assert_allclose(found["score"], expected, atol=1e-5)


def test_blocks_and_company_change_no_list(model, monkeypatch):
    whole = model.recommend()
    monkeypatch.setattr(top, "BLOCK_PAIRS", 700)
    pd.testing.assert_frame_equal(model.recommend(), whole, atol=1e-5)
    some = pd.concat([whole[whole["user"] == user] for user in "737"], ignore_index=True)
    pd.testing.assert_frame_equal(model.recommend([7, 3, 7]), some, atol=1e-5)


@pytest.mark.parametrize("order", ["chance", "rating"])
def test_a_shorter_list_is_the_start_of_a_longer_one(model, order, monkeypatch):
    monkeypatch.setattr(top, "PROPOSED", 2)  # As few as 40 are in a large catalogue.
    monkeypatch.setattr(blend, "RERANKED", 5)
    model = replace(model, ready=None)
    whole = model.recommend(n=10**6, order=order)
    for n in 1, 3, 10, 40:
        start = whole[whole["rank"] <= n].reset_index(drop=True)
        pd.testing.assert_frame_equal(model.recommend(n=n, order=order), start, atol=1e-5)

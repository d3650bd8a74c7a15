"""Tables of users and items, through `blendrec.fit`."""

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, planted
from released import members_of

import blendrec
from blendrec.evaluation.metrics import coverage, rmse

RATINGS, USERS, ITEMS = planted()
RATINGS = RATINGS[["user", "item", "rating"]]
NEW = {side: RATINGS[side].astype(int) % 10 == 3 for side in ("user", "item")}
TRAIN = RATINGS[~NEW["user"] & ~NEW["item"]]
NEW_ITEMS = set(RATINGS["item"][NEW["item"]])
GENRE = ITEMS.set_index("item")["genres"]


@pytest.fixture(scope="module")
def model():
    return blendrec.fit(TRAIN, QUICK, users=USERS, items=ITEMS)


@pytest.fixture(scope="module")
def plain():
    return blendrec.fit(TRAIN, QUICK)


def error(model, table):
    return rmse(model.predict(table)["prediction"] - table["rating"])


@pytest.mark.parametrize(("user", "item"), [(True, False), (False, True), (True, True)])
def test_ids_with_no_rating_are_predicted_from_their_features(model, plain, user, item):
    held = RATINGS[(NEW["user"] == user) & (NEW["item"] == item)]
    found = model.predict(held)
    assert not found["known"].any()
    assert error(model, held) < error(plain, held) - 0.1
    assert coverage(found["prediction"] - held["rating"], found["std"]) > 0.88


def test_features_help_known_pairs_too(model, plain):
    assert model.score["rmse"] < plain.score["rmse"] - 0.02


def test_an_id_in_no_table_gets_about_the_biases(model):
    pairs = TRAIN[:200].assign(item="nowhere")
    biases = members_of(model, pairs)["biases"]["prediction"]
    assert np.abs(model.predict(pairs)["prediction"] - biases).max() < 0.1


def test_shuffled_features_do_no_harm(plain):
    shuffled = ITEMS.assign(item=np.random.default_rng(0).permutation(ITEMS["item"]))
    model, held = blendrec.fit(TRAIN, QUICK, items=shuffled), RATINGS[NEW["item"]]
    assert model.score["rmse"] < plain.score["rmse"] + 0.01
    assert error(model, held) < error(plain, held) + 0.01


@pytest.mark.parametrize("order", ["rating", "chance"])
def test_a_new_item_is_listed_first_for_those_who_would_like_it(model, order):
    lists = model.recommend(TRAIN["user"].unique(), n=len(ITEMS), order=order)
    firsts = lists[lists["item"].isin(NEW_ITEMS)].drop_duplicates("user")
    clubs = USERS.set_index("user")["club"][firsts["user"]]
    assert len(firsts) == TRAIN["user"].nunique() and firsts["title"].str.startswith("Film").all()
    assert np.mean(GENRE[firsts["item"]].to_numpy() == clubs.to_numpy()) > 0.4  # Chance: 0.25.


def test_a_new_user_gets_the_genre_of_their_club(model):
    newcomers = USERS[~USERS["user"].isin(TRAIN["user"])].set_index("user")["club"]
    lists = model.recommend(newcomers.index, n=3, order="rating")
    assert not lists["known"].any()
    assert np.mean(GENRE[lists["item"]].to_numpy() == newcomers[lists["user"]].to_numpy()) > 0.8


@pytest.mark.parametrize("n", [3, 35])
def test_a_new_item_is_similar_to_those_that_look_like_it(model, n):
    found = model.similar(sorted(NEW_ITEMS), n)
    assert len(found) == n * len(NEW_ITEMS) and not found["support"].any()
    assert (found["item"] != found["similar_item"]).all()
    best = found[found["rank"] <= 3]
    assert (GENRE[best["item"]].to_numpy() == GENRE[best["similar_item"]].to_numpy()).all()


def test_a_listed_user_folds_in_with_their_features(model):
    """One rating says nothing of a club. A rating of an unrated item only marks it as seen."""
    club, history = USERS["club"][3], {"0": 3, "13": 5}
    lists = model.fold_in(history, user="3").recommend(n=len(ITEMS), order="rating")
    assert (GENRE[lists["item"][:3]] == club).all()
    assert NEW_ITEMS - set(lists["item"]) == {"13"}
    with pytest.raises(blendrec.BlendrecError, match="None of the rated items has a rating"):
        model.fold_in({"13": 5})


def test_it_is_saved_whole(model, tmp_path):
    model.save(tmp_path)
    loaded = blendrec.load(tmp_path)
    for ask in (lambda x: x.predict(RATINGS), lambda x: x.recommend(), lambda x: x.similar(n=40)):
        pd.testing.assert_frame_equal(ask(loaded), ask(model), check_exact=True)


def test_the_order_of_a_tables_rows_and_the_threads_change_nothing(model):
    again = blendrec.fit(TRAIN, QUICK, users=USERS[::-1], items=ITEMS[::-1], cores=1)
    pd.testing.assert_frame_equal(again.predict(RATINGS), model.predict(RATINGS), check_exact=True)


def test_a_table_with_nothing_to_use_changes_no_prediction(plain):
    model = blendrec.fit(TRAIN, QUICK, items=ITEMS[["item", "title"]])
    pd.testing.assert_frame_equal(model.predict(RATINGS), plain.predict(RATINGS), check_exact=True)
    assert not set(model.recommend(n=len(ITEMS))["item"]) & NEW_ITEMS


def test_several_tables_are_joined(caplog):
    caplog.set_level("INFO", "blendrec")
    tags = pd.concat([ITEMS[["item"]].assign(tag=x) for x in (ITEMS["genres"], "seen")])
    config = {"blend": {"members": ["biases"]}}
    model = blendrec.fit(TRAIN, config, items=[ITEMS[["item", "title"]], tags.assign(user=1)[8:]])
    found = model.similar("13", 5)
    assert (GENRE[found["similar_item"]] == GENRE["13"]).all() and set(found["title"]) == {"Film13"}
    assert "tag: category" in caplog.text and "'title' is ignored" in caplog.text


def test_an_unrated_item_lies_between_the_long_tail_and_popular_ones():
    """Even items are rated 2 if they are rare, and 3 if not. Twenty users rate the rare ones."""
    rng = np.random.default_rng(0)
    common = [(user, item) for user in range(200) for item in rng.permutation(40)[:10]]
    rare = [(item % 20, item) for item in range(100, 400)]
    table = pd.DataFrame(common + rare, columns=["user", "item"])
    table["rating"] = np.where(table["item"] < 100, 3.0, 2.0) + 2 * (table["item"] % 2)
    table["rating"] += rng.normal(0, 0.3, len(table))
    items = pd.DataFrame({"item": range(402), "kind": ["even", "odd"] * 201})
    model = blendrec.fit(table, QUICK, items=items)
    digger, other = (
        model.predict(pd.DataFrame({"user": users, "item": 400}))["prediction"].mean()
        for users in (range(20), range(20, 200))
    )
    assert 1.9 < digger < other - 0.1 < 2.9

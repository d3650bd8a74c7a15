"""Every input must have the ratings' ids, and is read as the ratings were."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import blendrec
from blendrec import BlendrecError

BIASES = {"blend": {"members": ["biases"]}}
SPELLINGS = {
    "point": lambda ids: ids.astype(float).astype(str),
    "zeros": lambda ids: ids.astype(str).str.zfill(6),
    "spaces": lambda ids: " " + ids.astype(str),
}


@pytest.mark.parametrize("side", ["user", "item"])
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("share", [1, 0.2])
def test_respelled_ids_stop_every_call(model, ratings, side, spelling, share):
    pairs = ratings[:200].astype({side: str})
    changed = pairs.index < share * len(pairs)
    pairs.loc[changed, side] = SPELLINGS[spelling](ratings[side][:200][changed])
    calls = [
        lambda: model.predict(pairs),
        lambda: blendrec.fit(ratings, BIASES, interactions=pairs),
        lambda: blendrec.fit(ratings, BIASES, rated_queries=pairs),
    ]
    if side == "user":
        calls.append(lambda: model.recommend(pairs["user"]))
    else:
        calls.append(lambda: model.fold_in(pairs[["item", "rating"]]))
        calls.append(lambda: blendrec.fit(ratings, BIASES, items=pairs[["item"]].assign(title="T")))
    for call in calls:
        with pytest.raises(BlendrecError, match=r"do not match|None of the rated items is known"):
            call()


def test_the_ratings_may_be_the_respelled_side(ratings):
    model = blendrec.fit(ratings.assign(item=SPELLINGS["point"](ratings["item"])), BIASES)
    with pytest.raises(BlendrecError, match=r"item '12' where the ratings have '12\.0'"):
        model.predict(pd.DataFrame({"user": [1], "item": [12]}))


def test_a_catalogue_that_has_both_spellings_means_two_items(ratings):
    named = ratings.assign(item=ratings["item"].astype(str) + "A")
    sold = named["item"].unique().tolist()
    unsold = [item.lower() for item in sold[:5]]
    items = pd.DataFrame({"item": sold + unsold, "title": sold + unsold})
    lists = blendrec.fit(named, BIASES, items=items).recommend()
    assert lists["title"].tolist() == lists["item"].tolist()
    model = blendrec.fit(named, BIASES)
    assert_frame_equal(model.recommend(only=sold + unsold), model.recommend(only=sold))
    with pytest.raises(BlendrecError, match="do not match"):
        model.recommend(only=sold[5:] + unsold)


def test_letter_case_is_a_spelling_unless_known_ids_differ_by_it(ratings):
    named = ratings.assign(user="u" + ratings["user"].astype(str))
    shouted = named.assign(user=named["user"].str.upper())
    with pytest.raises(BlendrecError, match="do not match"):
        blendrec.fit(named, BIASES).predict(shouted)
    mixed = blendrec.fit(pd.concat([named, shouted[:1]]), BIASES)
    assert not mixed.predict(shouted)["known"].all()


def test_new_ids_are_no_mismatch(model, ratings):
    assert not model.predict(pd.DataFrame({"user": ["012"], "item": [1]}))["known"].any()
    assert not model.predict(ratings.assign(user="x" + ratings["user"].astype(str)))["known"].any()
    later = ratings.assign(user=ratings["user"] + 1000)
    assert blendrec.fit(ratings, BIASES, interactions=later).recommend(1001)["known"].all()


def test_swapped_columns_stop_a_prediction(ratings):
    named = ratings.assign(user=ratings["user"] + 1000)
    with pytest.raises(BlendrecError, match="users are the ratings' items"):
        blendrec.fit(named, BIASES).predict(named.assign(user=named["item"], item=named["user"]))


def test_a_model_remembers_how_its_ratings_were_read(ratings, tmp_path):
    table = ratings[["item", "user", "rating"]].set_axis(["restaurant", "diner", "stars"], axis=1)
    options = {"user_column": "diner", "item_column": "restaurant", "zero_is_unrated": True}
    config = BIASES | {"data": {"format": options}}
    blendrec.fit(table, config, interactions=table[:50]).save(tmp_path)
    model = blendrec.load(tmp_path)
    assert len(model.catalogue.users) == ratings["user"].nunique()
    assert_frame_equal(model.predict(table), model.predict(ratings))
    pairs = ratings[:20].assign(user="new")
    with_zero, without = model.fold_in({1: 5, 2: 0}), model.fold_in({1: 5})
    assert_frame_equal(with_zero.predict(pairs), without.predict(pairs))


def test_an_item_without_a_rating_is_seen_and_not_rated(model):
    first = model.fold_in({1: 5}).recommend()["item"][0]
    assert first not in set(model.fold_in({1: 5, first: np.nan}).recommend(n=999)["item"])


def test_a_fitted_user_cannot_be_folded_in(model, ratings):
    with pytest.raises(BlendrecError, match="fitted on the user '1'"):
        model.fold_in({3: 5}, user=1)
    called_new = ratings.astype({"user": str}).replace({"user": {"1": "new"}})
    assert len(blendrec.fit(called_new, BIASES).fold_in({3: 5}).recommend()) == 10

"""Rows that arrive after a fit, whether they wait or are refitted."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from every_family import SHORT_CHAINS
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from shopping import DAY, START, shopping

import blendrec
from blendrec import BlendrecError
from blendrec.reading.options import DEFAULTS
from blendrec.reading.updates import read_update
from blendrec.serving.refit import all_rows
from blendrec.serving.rows.log import VALUE
from blendrec.synthetic import synthetic_ratings

BOTH_WAYS = pytest.mark.parametrize("refit", [False, True], ids=["waiting", "refit"])
LATER = START + 200 * DAY


def rows(*given, columns=("user", "item", "rating")):
    return pd.DataFrame(given, columns=columns)


def events(*given):
    return rows(*given, columns=["user", "item", "timestamp", "quantity"][: len(given[0])])


def held(model):
    """Every row that the model holds, waiting or not."""
    table, _ = all_rows(model.training, model.waiting, None)
    return table.astype({"user": str, "item": str})


def values_of(model, user, item):
    return held(model).query("user == @user and item == @item")[VALUE].tolist()


@pytest.fixture(scope="module")
def shop():
    table, items = shopping()
    return blendrec.fit(
        table, items=items.assign(title="Thing " + items["item"], price=2.5 * items.index)
    )


@pytest.fixture(scope="module")
def dated(ratings):
    table = ratings.assign(timestamp=START + DAY * np.arange(len(ratings)) // 100)
    table["device"] = np.where(table["rating"] > 3, "tv", "phone")
    config = {"models": SHORT_CHAINS, "data": {"format": {"feature_columns": "device"}}}
    return blendrec.fit(table, config, interactions=rows((1, 999, 0))[["user", "item"]])


@BOTH_WAYS
def test_a_rated_item_leaves_the_list_and_the_original_is_unchanged(model, refit):
    before = model.recommend([3, 4])
    first = before["item"][0]
    later = model.update(rows((3, first, 5)), refit=refit)
    assert first not in later.recommend(3, 200)["item"].tolist()
    assert later.arrived == (1, 1 / 3000, 0 if refit else 1)
    assert_frame_equal(model.recommend([3, 4]), before)
    assert model.arrived == (0, 0, 0)
    assert later.recommend(4).equals(model.recommend(4)) != refit


@BOTH_WAYS
@pytest.mark.parametrize("user", [3, "ann"])
def test_predictions_follow_the_new_ratings(model, refit, user):
    items = model.recommend(user, 30)["item"]
    asked = pd.DataFrame({"user": user, "item": items[15:]})

    def after(rating):
        given = pd.DataFrame({"user": user, "item": items[:15], "rating": rating})
        return model.update(given, refit=refit).predict(asked)["prediction"].mean()

    assert after(1) + 0.3 < model.predict(asked)["prediction"].mean() < after(5) - 0.2


def test_waiting_rows_gain_a_good_part_of_what_a_refit_gains():
    table = synthetic_ratings(90, 150, 6000).sample(frac=1, random_state=0)
    test, later, earlier = table[:1500], table[1500:4500], table[4500:]
    model = blendrec.fit(earlier, {"models": SHORT_CHAINS})
    errors = [
        (own.predict(test)["prediction"] - test["rating"]).std()
        for own in (model, model.update(later, refit=False), model.update(later, refit=True))
    ]
    assert errors[0] - errors[1] > 0.25 * (errors[0] - errors[2]) > 0


@BOTH_WAYS
def test_a_changed_rating_replaces_the_old_one(model, ratings, refit):
    user, item, rating = (
        ratings.query("rating == 5").iloc[0][["user", "item", "rating"]].astype(int)
    )
    later = model.update(rows((user, item, 2)), refit=refit).update(
        rows((user, item, 1)), refit=refit
    )
    assert values_of(later, str(user), str(item)) == [1] and len(held(later)) == len(ratings)
    asked = pd.DataFrame({"user": [user], "item": [item]})
    assert later.predict(asked)["prediction"][0] < model.predict(asked)["prediction"][0]
    assert model.update(rows((user, item, rating)), refit=refit).arrived.rows == 0


@BOTH_WAYS
def test_the_same_rows_twice_equal_them_once(model, shop, dated, refit):
    given = rows((3, 1, 2), ("ann", 2, 5), ("ann", "new item", 4), ("bob", 2, None))
    bought = events((3, 1, LATER, 2), (3, 1, LATER, 2), ("ann", 2, LATER, 1))
    for own, table in (
        (model, given),
        (dated, given),
        (shop, bought),
        (shop, bought[["user", "item"]]),
    ):
        once = own.update(table, refit=refit)
        twice = once.update(table[::-1], refit=refit)
        assert once.arrived == twice.arrived and once.arrived.rows == len(table)
        assert_frame_equal(once.recommend([3, "ann"]), twice.recommend([3, "ann"]))


RATED = st.tuples(
    st.sampled_from(["1", "2", "ann"]),
    st.sampled_from(["1", "2", "999", "new"]),
    st.sampled_from([1.0, 5.0, None]),
    st.sampled_from([START - DAY, LATER, LATER + DAY]),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(RATED, min_size=1, max_size=6))
def test_ratings_that_come_one_by_one_leave_what_a_batch_leaves(dated, given):
    table, singly = rows(*given, columns=["user", "item", "rating", "timestamp"]), dated
    for at in range(len(table)):
        singly = singly.update(table[at : at + 1])
    read = read_update(table, DEFAULTS, dated.catalogue.conventions, are_events=False)
    batch, _ = all_rows(dated.training, dated.waiting, dated.training.alike(read))
    columns = ["user", "item", VALUE]
    assert_frame_equal(held(singly)[columns], batch[columns].astype({"user": str, "item": str}))


@BOTH_WAYS
def test_an_earlier_rating_does_not_replace_a_later_one(dated, refit):
    columns = ["user", "item", "rating", "timestamp", "device"]
    later = dated.update(rows((1, 999, 5, LATER, "TV"), columns=columns), refit=refit)
    for stale in (1, 999, 1, LATER - DAY, ""), (1, 999, None, LATER + DAY, ""):
        later = later.update(rows(stale, columns=columns), refit=refit)
    (row,) = held(later).query("item == '999'").to_dict("records")
    assert (row[VALUE], row["timestamp"], row["feature:device"]) == (5, LATER, "tv")
    assert values_of(later.update(rows((1, 999, 2)), refit=refit), "1", "999") == [2]


@BOTH_WAYS
def test_a_repeat_is_a_further_event_and_the_same_moment_is_not(shop, refit):
    later = shop.update(events(("ann", 1, LATER, 2)), refit=refit)
    later = later.update(events(("ann", 1, LATER, 3), ("ann", 1, LATER + DAY, 1)), refit=refit)
    assert values_of(later, "ann", "1") == [3, 1]
    assert shop.update(shopping()[0][:50], refit=refit).arrived.rows == 0


@BOTH_WAYS
def test_the_latest_event_leads_the_list(shop, refit):
    for last in 13, 44:
        later = shop.update(events(("ann", 26, LATER), ("ann", last, LATER + DAY)), refit=refit)
        found = later.recommend("ann", 2, reasons=1)
        assert str(last + 6) in found["item"].tolist() and found["known"].all()
        assert [str(last)] in found["reason_items"].tolist()


def test_a_new_user_gets_what_folding_in_gives(model, shop):
    later = model.update(rows(("ann", 10, 5), ("ann", 20, 1), ("ann", 30, None)))
    folded = model.fold_in({10: 5, 20: 1, 30: None}, "ann")
    assert_frame_equal(later.recommend("ann"), folded.recommend())
    bought = events(("ann", 26, LATER, 1), ("ann", 13, LATER + DAY, 3))
    assert_frame_equal(
        shop.update(bought).recommend("ann"), shop.fold_in(bought, "ann").recommend()
    )
    with pytest.raises(BlendrecError, match="Use `update`"):
        later.fold_in({10: 5}, "ann")
    with pytest.raises(BlendrecError, match="Update the whole model"):
        folded.update(rows(("ann", 1, 1)))


def test_a_basket_has_no_order_and_a_session_has(model, shop):
    for own in model, shop:
        found = own.fold_in([13, 44]).recommend()
        assert_frame_equal(found, own.fold_in({44, 13}).recommend())
        assert len(found) == 10 and not {"13", "44"} & {*found["item"]}
    assert not model.fold_in([13, 44]).recommend().equals(model.fold_in([1, 2]).recommend())
    assert shop.fold_in([13, 44], in_order=True).recommend(n=1)["item"][0] == "50"
    assert shop.fold_in([44, 13], in_order=True).recommend(n=1)["item"][0] == "19"


def test_users_with_waiting_rows_keep_their_places_among_the_others(model):
    later = model.update(rows((3, 1, 2), ("ann", 2, 5)))
    asked = ["ann", "4", "3", "nobody", "ann"]
    each = pd.concat([later.recommend(own, reasons=1) for own in asked], ignore_index=True)
    assert_frame_equal(later.recommend(asked, reasons=1), each)
    assert later.recommend(n=1)["user"].tolist() == [*model.recommend(n=1)["user"], "ann"]
    pairs = pd.DataFrame({"user": asked, "item": 7})
    each = pd.concat(later.predict(pairs[at : at + 1]) for at in range(len(pairs)))
    assert_frame_equal(later.predict(pairs), each)


def test_a_batch_is_refitted_and_brings_new_items_in(shop):
    fans = [(user, "novelty", LATER + user) for user in range(0, 240, 6)]
    alone = shop.update(events(fans[0]))
    assert alone.arrived.waiting == 1 and "novelty" not in alone.catalogue.items.places
    later = alone.update(events(*fans))
    assert later.arrived == (40, 40 / 3600, 0)
    assert "novelty" in later.recommend(246)["item"].tolist()
    assert {int(own) % 6 for own in later.similar("novelty", 3)["similar_item"]} == {0}
    assert shop.update(events(*((user, 1, LATER) for user in range(101)))).arrived.waiting == 0


def test_a_refit_has_the_members_of_a_full_fit(model, ratings):
    config = {"models": SHORT_CHAINS, "rankers": {"ease": {"head": 40}}}
    ratings = ratings.sort_values(["user", "item"])
    later = blendrec.fit(ratings[::2], config).update(ratings[1::2])
    full = blendrec.fit(ratings, config)
    lister = replace(later.lister, blend=full.lister.blend)
    assert_frame_equal(
        replace(later, blend=full.blend, lister=lister).recommend(), full.recommend()
    )
    assert_frame_equal(later.similar(), full.similar())


def test_new_rows_of_a_table_are_read_as_its_columns_were(shop):
    table = pd.DataFrame(
        {"item": ["novelty", 1], "Aisle": ["a2", None], "title": ["New", "Renamed"]}
    )
    later = shop.update(items=table.assign(colour="red"))
    assert set(later.similar("novelty", 3)["similar_item"].astype(int) % 6) == {2}
    found = later.recommend("ann", 200, where={"aisle": ["a1", "a2"]}).set_index("item")["title"]
    assert found[["novelty", "1", "2"]].tolist() == ["New", "Renamed", "Thing 2"]
    moved = later.update(items=pd.DataFrame({"item": [1], "aisle": ["a3"], "price": [1000]}))
    assert "1" not in moved.recommend("ann", 200, where={"aisle": "a1"})["item"].tolist()
    assert moved.recommend("ann", where={"price": "999.."})["item"].tolist() == ["1"]
    assert "colour" not in moved.catalogue.labels


def test_a_first_table_is_read_whole(model):
    items = pd.DataFrame({"item": range(1, 122), "genre": np.resize(["a", "b"], 121)})
    found = model.update(items=items).recommend(3, 200, where={"genre": "a"})["item"].astype(int)
    assert (found % 2 == 1).all() and 121 in found.tolist()


@BOTH_WAYS
def test_an_updated_model_saves_and_goes_on(dated, refit, tmp_path):
    first, second = (
        rows((3, 1, 2), ("ann", 2, 5), ("bob", "new", 1)),
        rows((3, 1, 4), ("ann", 7, 1)),
    )
    later = dated.update(first, refit=refit)
    later.save(tmp_path)
    for loaded in blendrec.load(tmp_path), pickle.loads(pickle.dumps(later)):
        assert_frame_equal(loaded.recommend(), later.recommend(), atol=1e-5)
        ours, theirs = loaded.update(second), later.update(second)
        assert ours.arrived == theirs.arrived
        assert_frame_equal(held(ours), held(theirs))


def test_an_update_shares_the_fit_and_remembers_only_some_users(model, monkeypatch):
    monkeypatch.setattr("blendrec.serving.person.MOST_REMEMBERED", 3)
    later = model
    for rating in [1, 2, 3, 4, 5] * 2:
        later = later.update(rows((3, 1, rating)))
        later.recommend_arrays(3)
    assert later.lister is model.lister and later.training is model.training
    assert later.arrived.waiting == 1 and len(later.waiting.remembered) <= 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"table": rows(("3.0", 1, 5))}, "'3.0' where the ratings have '3'"),
        ({"table": rows((3, "1.0", 5))}, "'1.0' where the ratings have '1'"),
        ({"table": rows((3, 1, 50))}, "outside the model's scale"),
        ({"table": rows((3, 1, "good"))}, "'good'"),
        ({"table": rows((3, 1, 5))[["user", "item"]]}, "ratings are needed"),
        ({"table": rows((3, 1, 5)).assign(timestamp=7)}, "is no date"),
        ({"table": rows((3, 1, 5), ("Total", 1, 5)).assign(timestamp=[LATER, None])}, "not a date"),
        ({"table": [(3, 1, 5)]}, "a DataFrame or a path"),
        ({"items": rows((3, 1, 5)), "refit": False}, "needs a refit"),
    ],
)
def test_bad_updates_are_refused(dated, given, message):
    with pytest.raises(BlendrecError, match=message):
        dated.update(**given)


def test_no_rows_change_nothing(model):
    assert model.update(pd.DataFrame()) is model and model.update(refit=True) is model


def test_a_format_1_model_says_what_it_lacks(old):
    with pytest.raises(BlendrecError, match=r"saved by blendrec 0\.1\.0.*Fit it once more"):
        blendrec.load(old).update(rows((1, 1, 5)))

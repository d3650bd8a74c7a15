"""`blendrec.fit` on events without ratings."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from shopping import AISLES, EVERY_RANKER, shopping

import blendrec
from blendrec import BlendrecError
from blendrec.blend.lists import scoring
from blendrec.config import preset
from blendrec.data.splits import SplitSettings, make_split

EVENTS, ITEMS = shopping(600)
UNDATED = EVENTS.drop(columns="timestamp")
IN_ORDER = EVENTS.assign(timestamp=EVENTS.groupby("user")["timestamp"].rank())


@pytest.fixture(scope="module")
def model():
    return blendrec.fit(EVENTS, items=ITEMS, cores=1)


def board(model):
    return model.leaderboard.set_index("order")


def test_the_blend_leads_and_knows_the_fashion(model):
    scores = board(model)["ndcg"]
    assert scores["chance"] >= 0.99 * scores.max() > 2 * board(model)["ndcg"].min()
    assert set(board(model)["rows"]) == {"latest period"}
    stranger = model.recommend("nobody", n=1)
    assert (stranger["item"][0], stranger["known"][0]) == ("0", False)


def test_every_item_can_be_listed_once_and_none_that_was_had(model):
    lists = model.recommend(range(20), n=10**9)
    assert list(lists) == ["user", "rank", "item", "score", "known"]
    had = EVENTS[EVENTS["user"].astype(int) < 20].drop_duplicates(["user", "item"])
    both = pd.concat([lists, had])
    assert len(both) == 20 * len(ITEMS) and not both.duplicated(["user", "item"]).any()
    assert (lists.groupby("user")["score"].diff().dropna() <= 0).all()
    assert_frame_equal(
        model.recommend(range(20), 45), lists[lists["rank"] <= 45].reset_index(drop=True)
    )


def test_the_members_follow_from_the_data(model):
    every = set(preset(None)["rankers"])
    assert set(model.lister.panel.rankers) == every - {"own"}
    plain = blendrec.fit(
        UNDATED[:300], {"rankers": {"some": {"family": "walk", "grid": {"beta": [0]}}}}
    )
    assert set(plain.lister.panel.rankers) == {"trending", "ease", "graph", "neighbours", "ials"}
    assert "some_0" in board(plain).index


def test_repeats_are_pointed_out_and_then_recommended(model, caplog):
    config = {"recommend": {"members": ["own", "trending"]}, "rankers": {"ials": None}}
    blendrec.fit(EVENTS[:2000], config)
    assert "`recommend.repeats`" in caplog.text
    again = blendrec.fit(EVENTS, EVERY_RANKER)
    assert len(again.recommend().merge(EVENTS.drop_duplicates(["user", "item"]))) > 600
    assert board(again)["ndcg"]["chance"] > board(again)["ndcg"]["own"] > 0.15


def test_threads_row_order_and_saving_change_no_list(model, tmp_path):
    blendrec.fit(EVENTS[::-1], items=ITEMS, cores=2).save(tmp_path)
    other = blendrec.load(tmp_path)
    assert_frame_equal(other.recommend(), model.recommend(), check_exact=True)
    assert_frame_equal(other.leaderboard, model.leaderboard, check_exact=True)


def test_the_order_of_ids_is_not_time():
    """Each item's id says when it first appeared, as in many public files."""
    ordered = EVENTS.sort_values("timestamp").drop(columns="timestamp")
    numbers = pd.factorize(ordered["item"])[0]
    one, other = (
        board(blendrec.fit(ordered.assign(item=ids)))
        for ids in (numbers, np.random.default_rng(0).permutation(numbers.max() + 1)[numbers])
    )
    gaps = (one["ndcg"] - other["ndcg"]).abs()
    assert gaps.drop("chance").max() < 0.002
    assert gaps["chance"] < one["ndcg_high"]["chance"] - one["ndcg"]["chance"]


@pytest.mark.parametrize("events", [EVENTS, IN_ORDER, UNDATED], ids=["dates", "order", "neither"])
def test_held_out_events_change_no_list_that_is_scored(events, monkeypatch):
    held = make_split("ranking", SplitSettings(), events).truth.index
    changed, found, scores = events.copy(), [], []
    changed.loc[held, "item"] = np.random.default_rng(0).integers(130, size=len(held)).astype(str)
    changed.loc[held, "quantity"] = 50
    judges_of = scoring.Judges.of

    def recording(lister, held_out):
        everyone = np.arange(len(lister.histories))
        found.append(list(scoring.top_lists(lister, None, everyone, 10)))
        return judges_of(lister, held_out)

    monkeypatch.setattr(scoring.Judges, "of", recording)
    for table in events, changed:
        scores.append(board(blendrec.fit(table, EVERY_RANKER, items=ITEMS))["ndcg"]["chance"])
    np.testing.assert_equal(*found)
    assert scores[1] < scores[0] / 2


def test_a_new_user_is_folded_in_from_a_basket_or_a_table(model, tmp_path):
    basket = [1, 1 + AISLES, 1 + 2 * AISLES]
    lists = model.fold_in(basket).recommend(n=6)
    assert (lists["item"].astype(int) % AISLES == 1).sum() >= 4
    assert not set(lists["item"].astype(int)) & set(basket)
    (tmp_path / "mine.csv").write_text("item\n" + "\n".join(map(str, basket)))
    assert_frame_equal(model.fold_in(tmp_path / "mine.csv").recommend(n=6), lists)
    assert_frame_equal(model.fold_in(dict.fromkeys(basket, 2)).recommend(n=6), lists)
    dated = pd.DataFrame({"item": [2, 61], "date": ["2020-10-01", "2020-12-20"]})
    assert "67" in set(model.fold_in(dated).recommend(n=2)["item"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.predict(EVENTS[:2]), "no ratings to predict"),
        (lambda model: model.recommend(1, order="rating"), "needs ratings"),
        (lambda model: model.fold_in(["unheard of"]), "None of the items is known"),
        (lambda model: model.fold_in([1], user=3), "was fitted on the user"),
    ],
)
def test_what_cannot_be_answered_says_why(model, ask, message):
    with pytest.raises(BlendrecError, match=message):
        ask(model)


@pytest.mark.parametrize("rows", [1, 2, 9])
@pytest.mark.parametrize("events", [EVENTS, UNDATED], ids=["dates", "neither"])
def test_a_handful_of_events_is_enough(events, rows):
    model = blendrec.fit(events[:rows], items=ITEMS if rows > 1 else None)
    assert set(model.recommend("nobody", 99)["item"]) >= set(events["item"][:rows])

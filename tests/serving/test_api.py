import numpy as np
import pandas as pd
import pytest
from awkward import AWKWARD
from every_family import DEFAULTS, MODELS, SHORT_CHAINS
from pandas.testing import assert_frame_equal

import blendrec
from blendrec import BlendrecError
from blendrec.config import WORKFLOW
from blendrec.evaluation.metrics import rmse
from blendrec.synthetic import synthetic_ratings

QUICK = {"models": SHORT_CHAINS}
BIASES = {"blend": {"members": ["biases"]}}
HISTORY = {1: 5, 2: 4, 3: 1, 4: 5, 5: 2}


def test_predictions_keep_the_order_repeats_and_index(model):
    pairs = pd.DataFrame({"itemId": [2, 1, 2, 999, 2], "userId": [1, 1, 1, 1, 999]}, list("vwxyz"))
    found = model.predict(pairs)
    assert list(found) == ["user", "item", "prediction", "std", "known"]
    assert (list(found.index), list(found["item"])) == (list("vwxyz"), ["2", "1", "2", "999", "2"])
    assert list(found["known"]) == [True, True, True, False, False]
    assert found["prediction"]["v"] == found["prediction"]["x"] != found["prediction"]["w"]


@pytest.mark.parametrize(
    "user", ["12", 12.0, np.int32(12), [12], np.array([12.0]), pd.Series([12])]
)
def test_a_whole_number_is_one_id_in_any_type(model, user):
    assert_frame_equal(model.recommend(user), model.recommend(12))
    assert model.recommend(user)["known"].all()


def test_empty_requests_give_empty_tables(model, ratings):
    for ask in model.recommend, model.similar:
        assert ask([]).shape == (0, ask(1).shape[1])
    assert model.recommend([], order="rating").empty
    assert model.predict(ratings[:0]).shape == (0, 5)


def test_an_unknown_user_gets_popular_items_and_a_flag(model, ratings):
    found = model.recommend("nobody", 3)
    assert not found["known"].any()
    assert set(found["item"].astype(int)) < set(ratings["item"].value_counts().index[:10])


def test_the_leaderboard_has_the_members_and_the_blend(model):
    table = model.leaderboard
    assert set(table["model"]) == {*DEFAULTS, "blend"}
    assert table["rmse"].is_monotonic_increasing and (table["count"] == 600).all()
    assert table["rows"].str.startswith("holdout").all()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.recommend(1, 0), "cannot be 0"),
        (lambda m: m.recommend(1, 2.5), "cannot be 2.5"),
        (lambda m: m.recommend(1, order="best"), "chance or rating"),
        (lambda m: m.recommend(pd.DataFrame({"user": [1]})), "not a DataFrame"),
        (lambda m: m.similar([1, "01"]), "no item '01'"),
        (lambda m: m.predict("nowhere.csv"), "nowhere.csv"),
        (lambda m: m.predict(pd.DataFrame({"user": [1, None], "item": [1, 2]})), "user"),
        (
            lambda m: m.predict(pd.DataFrame({"user": [1, None], "item": [1, None]})),
            "1 of the pairs",
        ),
        (lambda m: m.update([(1, 2)]), "a DataFrame or a path"),
        (lambda m: m.fold_in({}), "no row|empty"),
        (lambda m: m.fold_in({"x": 3}), "None of the rated items is known"),
        (lambda m: m.fold_in({1: 10}), "10 .* outside the model's scale"),
        (lambda m: m.fold_in({1: "good"}), "'good'"),
        (lambda m: m.fold_in(HISTORY).recommend(1), "folded in for the user 'new'"),
    ],
)
def test_a_bad_request_says_why(model, ask, message):
    with pytest.raises(BlendrecError, match=message):
        ask(model)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"config": {"data": {"ratings": "r.csv"}}}, "`data.ratings`.*argument `ratings`"),
        ({"config": {"data": {"queries": "q.csv"}}}, "argument `rated_queries`"),
        ({"config": {"data": {"items": "i.csv"}}}, "argument `items`"),
        ({"config": {"data": {"interactions": ["w.csv"]}}}, "argument `interactions`"),
        ({"config": {"data": {"queries_are_rated": True}}}, "`rated_queries` is given"),
        ({"rated_queries": pd.DataFrame({"user": ["u1"], "item": ["i1"]})}, "ids do not match"),
        ({"items": pd.DataFrame({"item": ["i1"], "title": ["Up"]})}, "ids do not match"),
        ({"config": "demo"}, "`config` is a dict"),
        ({"cores": -1}, "`cores`"),
    ],
)
def test_fit_ignores_nothing_in_silence(ratings, given, message):
    with pytest.raises(BlendrecError, match=message):
        blendrec.fit(ratings, **{"config": BIASES} | given)


def test_fit_warns_of_a_model_that_it_leaves_out(ratings, caplog):
    blendrec.fit(ratings, BIASES | {"models": {"mine": {"family": "als"}}})
    assert caplog.messages == ["mine is not among `blend.members`, so it is not fitted."]


def test_the_holdout_may_be_a_file(ratings, tmp_path):
    ratings[:70].to_csv(tmp_path / "held.csv", index=False)
    split = {"method": "file", "file": str(tmp_path / "held.csv")}
    model = blendrec.fit(ratings, BIASES | {"split": split})
    assert list(model.leaderboard["count"]) == [70, 70]
    users, items = ratings["user"].nunique(), ratings["item"].nunique()
    assert repr(model) == f"<Recommender: {users} users, {items} items, biases>"


@pytest.mark.parametrize(("offset", "factor"), [(0, -1e30), (1e9, 1)])
def test_ratings_that_float32_cannot_hold_are_refused(ratings, offset, factor):
    with pytest.raises(BlendrecError, match="single precision"):
        blendrec.fit(ratings.assign(rating=offset + factor * ratings["rating"]), BIASES)


def test_interactions_count_as_seen_and_new_items_can_be_listed(ratings):
    before = blendrec.fit(ratings, BIASES).recommend(1)["item"][0]
    wishes = pd.DataFrame({"user": ["1", "guest"], "item": [before, "unrated"]})
    listed = set(blendrec.fit(ratings, BIASES, interactions=wishes).recommend(1, 999)["item"])
    assert "unrated" in listed and before not in listed


@pytest.mark.parametrize("method", ["varying", "linear"])
@pytest.mark.parametrize(
    ("users", "items", "values"),
    [
        ("aaabbbccdd", "xyzxywzwxv", [1, 2, 3, 4, 5] * 2),
        ("a" * 10, "klmnopqrst", [1, 2, 3, 4, 5] * 2),
        ("klmnopqrst", "x" * 10, [1, 2, 3, 4, 5] * 2),
        ("abcdefghij", "klmnopqrst", np.linspace(-1, 1, 10)),
        ("aaabbbccdd", "xyzxywzwxv", [1] * 10),
    ],
)
def test_ten_ratings(users, items, values, method, tmp_path):
    table = pd.DataFrame({"user": list(users), "item": list(items), "rating": values})
    blendrec.fit(table, QUICK | {"blend": {"method": method}}).save(tmp_path)
    model = blendrec.load(tmp_path)
    assert model.predict(table)["prediction"].between(min(values), max(values)).all()
    for order in "chance", "rating":
        lists = model.recommend(order=order)
        assert len(lists) == len(set(users)) * len(set(items)) - 10
        assert lists.notna().all(axis=None) and lists.merge(table, on=["user", "item"]).empty
    assert len(model.fold_in({items[0]: values[0]}).recommend()) == len(set(items)) - 1
    assert model.similar()["score"].between(0, 1).all()


def test_awkward_ids_and_titles_come_back_exactly(tmp_path):
    rows = [(u, i, 1 + (a + b) % 5) for a, u in enumerate(AWKWARD) for b, i in enumerate(AWKWARD)]
    table = pd.DataFrame(
        [row for row in rows if row[0] != row[1]], None, ["user", "item", "rating"]
    )
    titles = pd.DataFrame({"item": AWKWARD[1:], "title": AWKWARD[:-1]})
    blendrec.fit(table, BIASES, items=titles).save(tmp_path)
    model = blendrec.load(tmp_path)
    found = model.recommend(AWKWARD)
    assert list(found["user"]) == list(found["item"]) == AWKWARD
    assert list(found["title"]) == ["", *AWKWARD[:-1]]
    assert model.predict(table)["known"].all()
    assert list(model.fold_in(dict.fromkeys(AWKWARD[1:], 3)).recommend()["item"]) == AWKWARD[:1]


def test_a_history_may_be_a_mapping_a_series_or_a_table(model, caplog):
    expected = model.fold_in(HISTORY).recommend()
    assert not set(expected["item"].astype(int)) & set(HISTORY)
    table = pd.Series(HISTORY, name="rating").rename_axis("item").reset_index()
    for history in pd.Series(HISTORY), table, table.assign(user=9), HISTORY | {"x": 3}:
        assert_frame_equal(model.fold_in(history).recommend("new"), expected)
    assert "Left out 1 rated items" in caplog.text
    assert_frame_equal(model.fold_in({7: 1}).fold_in(HISTORY).recommend(), expected)


def test_folded_in_users_score_as_well_as_in_a_full_refit():
    ratings = synthetic_ratings(800, 120, 24_000)
    late = ratings["user"].astype(int) <= 80
    held = ratings[late & (ratings.index % 3 == 0)]
    train = ratings.drop(held.index)
    without, refit = (blendrec.fit(rows, QUICK) for rows in (ratings[~late], train))
    folded = pd.concat(
        without.fold_in(train[train["user"] == user], user).predict(own)
        for user, own in held.groupby("user", observed=True)
    )
    scores = [
        rmse((table["prediction"] - held["rating"]).to_numpy())
        for table in (folded, refit.predict(held), without.predict(held))
    ]
    assert scores[0] < scores[1] + 0.01 < scores[2] - 0.05


@pytest.mark.parametrize("members", [*([name] for name in MODELS), list(MODELS)], ids="+".join)
def test_any_blend_folds_in_and_is_saved_so(members, ratings, tmp_path):
    model = blendrec.fit(ratings[:1500], {"models": MODELS, "blend": {"members": members}})
    items = ratings["item"].value_counts().index
    pairs = pd.DataFrame({"user": "me", "item": [*items[15:], -1]})
    fan, critic = (model.fold_in(dict.fromkeys(items[:15], rating), "me") for rating in (5, 1))
    assert fan.predict(pairs)["prediction"].mean() > critic.predict(pairs)["prediction"].mean()
    fan.save(tmp_path)
    loaded = blendrec.load(tmp_path)
    assert_frame_equal(loaded.predict(pairs), fan.predict(pairs), atol=1e-5)
    assert_frame_equal(loaded.similar(items[0]), model.similar(items[0]))
    assert list(loaded.recommend()["user"]) == ["me"] * 10


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (WORKFLOW / "docs/python.md").read_text("utf-8"), {}
    for block in page.split("```python")[1:]:
        exec(block.split("```")[0], names)
    assert names["search"].best_score_ > 0
    assert len(names["newcomer"].recommend()) == 10

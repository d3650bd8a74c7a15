"""True ratings and events that are only scored."""

import numpy as np
import pandas as pd
import pytest
from cheap import BOTH, RATING

import blendrec
from blendrec import BlendrecError
from blendrec.settings import merged


@pytest.fixture(scope="module")
def model(train):
    return blendrec.fit(train, BOTH)


def ndcg_by_hand(lists, relevant):
    scores = []
    for user, items in relevant.groupby("user")["item"]:
        hits = lists[lists["user"] == str(user)]["item"].isin(items.astype(str)).to_numpy()
        discounts = 1 / np.log2(np.arange(10) + 2)
        scores.append(discounts[: len(hits)] @ hits / discounts[: len(items)].sum())
    return np.mean(scores)


def test_scores_are_those_of_the_models_own_answers(model, test):
    scores = model.evaluate(test).set_index("model")
    assert set(scores.index) == {
        "blend",
        "als",
        "biases",
        "chance",
        "rating",
        "ease",
        "walk",
        "popularity",
    }
    errors = model.predict(test)["prediction"] - test["rating"]
    assert scores["rmse"]["blend"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert scores["mae"]["blend"] == pytest.approx(errors.abs().mean())
    liked = test[test["rating"] > model.lister.liked]
    assert scores["ndcg"]["chance"] == pytest.approx(ndcg_by_hand(model.recommend(), liked))
    assert scores["rows"].str.startswith("test file").all()


def test_events_have_only_lists(train, test):
    train, test = (own.drop(columns="rating") for own in (train, test))
    model = blendrec.fit(train, BOTH)
    scores = model.evaluate(test).set_index("model")
    assert "rmse" not in scores
    assert scores["ndcg"]["chance"] == pytest.approx(ndcg_by_hand(model.recommend(), test))
    table, differences = blendrec.compare(train, BOTH, test=test)
    np.testing.assert_allclose(table["ndcg"], scores["ndcg"])
    behind = table.set_index("order").loc["popularity", ["behind", "behind_low", "behind_high"]]
    gain = differences.set_index(["model", "other"]).loc[("chance", "popularity")]
    np.testing.assert_allclose(
        gain[["gain", "gain_low", "gain_high"]].astype(float), behind.astype(float)
    )


def test_the_steps_score_as_the_recommender_does_and_take_in_grids(model, train, test):
    grids = {
        "models": {"near": {"family": "knn", "grid": {"k": [3, 30]}}},
        "rankers": {"short": {"family": "ease", "grid": {"links": [2]}}},
    }
    config, scores = merged(BOTH, grids), model.evaluate(test).set_index("model")
    errors = blendrec.compare(train, config, test=test).table.set_index("model")["rmse"]
    lists = blendrec.compare(train, config, test=test, lists=True).table.set_index("order")["ndcg"]
    np.testing.assert_allclose(errors.drop(["near_3", "near_30"]), scores["rmse"].dropna())
    np.testing.assert_allclose(lists.drop("short_2"), scores["ndcg"].dropna())


def test_a_rows_score_does_not_depend_on_the_other_rows(train, test):
    """As it would if the test file's pairs or values reached a fit."""
    config = merged(
        RATING, {"models": {"als": {"family": "bfm", "iterations": 10, "pair_features": True}}}
    )
    squares = []
    for rows in test, test[:200], test[200:]:
        table = blendrec.compare(train, config, test=rows).table.set_index("model").sort_index()
        squares.append(table["rmse"] ** 2 * table["count"])
    np.testing.assert_allclose(squares[0], squares[1] + squares[2], rtol=1e-5)


def test_repeats_count_and_training_pairs_do_not(model, train, test, caplog):
    scores = model.evaluate(pd.concat([test, test[:7], train[:20]]), n=None)
    assert set(scores["count"]) == {507} and "20 test pairs" in caplog.text
    assert set(scores["rows"]) == {"test file, less 20 training pairs"}
    with pytest.raises(BlendrecError, match="has a training rating"):
        model.evaluate(train)


def test_a_file_as_a_spreadsheet_saves_it_scores_the_same(model, test, tmp_path):
    text = test[["rating", "item", "user"]].rename(columns=str.upper).to_csv(sep=";", index=False)
    (tmp_path / "test.csv").write_text(f"Held out\n{text};;\n", encoding="utf-16")
    pd.testing.assert_frame_equal(model.evaluate(tmp_path / "test.csv"), model.evaluate(test))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.drop(columns="rating"), "--queries"),
        (lambda x: x.assign(rating=np.nan), "--queries"),
        (lambda x: x.assign(rating=x["rating"] * 20), "outside the model's scale"),
        (lambda x: x.assign(user=x["user"].map("{}.0".format)), "ids do not match"),
    ],
)
def test_what_cannot_be_scored_is_refused(model, test, change, message):
    with pytest.raises(BlendrecError, match=message):
        model.evaluate(change(test))


def test_rows_that_wait_must_be_fitted_first_and_are_then_no_test(model, test):
    later = model.update(test[:5])
    with pytest.raises(BlendrecError, match="refit=True"):
        later.evaluate(test)
    assert set(later.update(refit=True).evaluate(test, n=None)["count"]) == {495}

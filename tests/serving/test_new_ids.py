"""Pairs with new users and items, and holdouts that are not random."""

import numpy as np
import pandas as pd
import pytest
from every_family import SHORT_CHAINS
from released import members_of
from scipy.optimize import minimize

import blendrec
from blendrec.blend.newcomers import mean_weights
from blendrec.evaluation.metrics import coverage, rmse
from blendrec.synthetic import synthetic_ratings

QUICK = {"models": SHORT_CHAINS}
BIASES = {"blend": {"members": ["biases"]}}
KINDS = ["known", "new_user", "new_item", "new_both"]


@pytest.fixture(scope="module")
def dated():
    """Users join one after another, so nearly all of the latest fifth are new."""
    table = synthetic_ratings(300, 80, 8000).astype({"user": str, "item": str})
    noise = np.random.default_rng(0).normal(0, 8, len(table))
    return table.assign(timestamp=1000 + table["user"].astype(int) + noise)


@pytest.mark.parametrize("method", ["varying", "linear", "forest"])
def test_ids_of_which_nothing_is_known_get_the_biases(ratings, method):
    model = blendrec.fit(ratings, QUICK | {"blend": {"method": method, "repeats": 1}})
    pairs = pd.DataFrame({"user": ["x", "x", "1", "2", "x"], "item": ["1", "2", "y", "y", "y"]})
    members, found = members_of(model, pairs), model.predict(pairs)
    for own in found, *members.values():
        np.testing.assert_allclose(own["prediction"], members["biases"]["prediction"], atol=2e-3)
    assert found["prediction"].iloc[-1] == pytest.approx(ratings["rating"].mean(), abs=2e-3)
    levels = members["pattern_ordinal"]
    expected = sum(level * levels[f"p_{level}"] for level in range(1, 6))
    np.testing.assert_allclose(expected, levels["prediction"], atol=1e-5)


@pytest.mark.parametrize("config", [QUICK, BIASES], ids=["default", "no member has a std"])
@pytest.mark.parametrize("side", ["user", "item"])
def test_intervals_hold_for_whole_held_out_ids(dated, side, config):
    held = dated[side].astype(int) % 4 == 0
    found = blendrec.fit(dated[~held], config).predict(dated[held])
    assert not found["known"].any()
    assert 0.88 < coverage(found["prediction"] - dated["rating"][held], found["std"]) < 0.99


def test_a_short_wishlist_does_not_make_a_user_extreme(dated):
    heavy = dated[dated.groupby("user")["item"].transform("size") >= 15]
    model = blendrec.fit(heavy, QUICK, interactions=pd.DataFrame({"user": ["w"], "item": ["1"]}))
    wisher, nobody = (model.predict(heavy[:50].assign(user=user)) for user in ("w", "x"))
    np.testing.assert_allclose(wisher["prediction"], nobody["prediction"], atol=1e-5)


def test_an_unrated_user_with_many_pairs_is_predicted_from_them(dated):
    held = dated["user"].astype(int) % 4 == 0
    model = blendrec.fit(dated[~held], QUICK, rated_queries=dated[held])
    truth = dated["rating"][held].to_numpy()
    biases = members_of(model, dated[held])["biases"]["prediction"]
    assert rmse(model.predict(dated[held])["prediction"] - truth) < rmse(biases - truth) - 0.005


def test_the_weights_for_new_ids_are_the_best_weighted_mean():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(20_000, 3))
    ratings = table @ [0.9, 0.5, -0.6] + rng.normal(size=len(table))
    best = minimize(
        lambda weights: rmse(table @ weights - ratings),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    )
    members = {name: {"prediction": column} for name, column in zip("abc", table.T, strict=True)}
    np.testing.assert_allclose(mean_weights(members, ratings, np.full(3, 1 / 3)), best.x, atol=1e-3)


def test_the_blends_std_is_calibrated_and_on_the_leaderboard(dated):
    held = dated.index % 4 == 0
    model = blendrec.fit(dated[~held], QUICK)
    found = model.predict(dated[held])
    errors = found["prediction"] - dated["rating"][held]
    assert 0.88 < coverage(errors, found["std"]) < 0.93
    assert rmse(found["std"]) == pytest.approx(rmse(errors), rel=0.1)
    assert 0.88 < model.leaderboard.set_index("model")["coverage_90"]["blend"] < 0.93


def test_a_time_split_scores_a_blend_that_knows_only_the_past(dated, caplog):
    caplog.set_level("INFO", "blendrec")
    board = blendrec.fit(dated, QUICK | {"split": {"method": "time"}}).leaderboard
    future = dated["timestamp"].rank() > 0.8 * len(dated)
    found = blendrec.fit(dated[~future], QUICK).predict(dated[future])
    errors = found["prediction"] - dated["rating"][future]
    row = board.set_index("model").loc["blend"]
    assert row["rmse"] == pytest.approx(rmse(errors), abs=1e-6)
    assert row["rmse_known"] == pytest.approx(rmse(errors[found["known"]]), abs=1e-6)
    assert row["count_known"] == found["known"].sum() < row["count_new_user"]
    assert sum(row[f"count_{kind}"] for kind in KINDS) == row["count"]
    users = set(dated["user"][future])
    new = users - set(dated["user"][~future])
    assert f"{len(new)} of the {len(users)} held-out users are new" in caplog.text


@pytest.mark.parametrize("fit_on", ["holdout", "folds"])
@pytest.mark.parametrize("method", ["time", "file"])
def test_held_out_ratings_of_such_a_split_never_reach_the_weights(dated, method, fit_on, tmp_path):
    future = dated["timestamp"].rank() > 0.8 * len(dated)
    dated[future].to_csv(tmp_path / "held.csv", index=False)
    file = str(tmp_path / "held.csv") if method == "file" else None
    config = {
        "split": {"method": method, "file": file, "folds": 2},
        "blend": {"members": ["biases", "item_neighbours"], "fit_on": fit_on},
    }
    flipped = dated.assign(rating=dated["rating"].mask(future, 6 - dated["rating"]))
    one, other = (blendrec.fit(table, config) for table in (dated, flipped))
    pd.testing.assert_frame_equal(one.blend.weights(), other.blend.weights(), check_exact=True)
    assert one.score["rmse"] != other.score["rmse"]

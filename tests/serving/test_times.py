"""Times and further columns of a rating, through `blendrec.fit`."""

import numpy as np
import pandas as pd
import pytest
from planted import DAY, QUICK, planted

import blendrec
from blendrec.evaluation.metrics import coverage, rmse

RATINGS = planted(drift=1.0).ratings
TRAIN, HELD = RATINGS[1500:], RATINGS[:1500]
UNDATED = HELD.drop(columns="timestamp")
DEVICE = QUICK | {"data": {"format": {"feature_columns": ["device"]}}}


@pytest.fixture(scope="module")
def model():
    return blendrec.fit(TRAIN, QUICK)


@pytest.fixture(scope="module")
def timeless():
    return blendrec.fit(TRAIN, QUICK | {"data": {"format": {"timestamp_column": "none"}}})


def errors(model, table):
    return model.predict(table)["prediction"] - table["rating"]


def test_a_dated_query_gains_from_its_sitting(model, timeless):
    assert rmse(errors(model, HELD)) < rmse(errors(timeless, HELD)) - 0.15
    assert 0.87 < coverage(errors(model, HELD), model.predict(HELD)["std"]) < 0.94
    assert model.score["rmse"] + 0.05 < model.score["rmse_now"]
    assert "rmse_now" not in timeless.leaderboard


def test_no_time_a_blank_one_and_a_later_one_all_mean_now(model):
    now, end = model.predict(UNDATED), TRAIN["timestamp"].max()
    for time in np.nan, end + 1, end + 999 * DAY:
        pd.testing.assert_frame_equal(model.predict(HELD.assign(timestamp=time)), now)
    odd = HELD.index % 2 == 1
    mixed = model.predict(HELD.assign(timestamp=HELD["timestamp"].mask(odd)))
    pd.testing.assert_frame_equal(mixed[odd], now[odd], atol=1e-5)
    pd.testing.assert_frame_equal(mixed[~odd], model.predict(HELD)[~odd], atol=1e-5)


def test_lists_mean_now(model):
    lists = model.recommend(["1", "2"], order="rating")
    np.testing.assert_allclose(model.predict(lists)["prediction"], lists["prediction"], atol=1e-5)


def test_now_follows_the_drift(model, timeless):
    """At the end, even items are 2 above odd ones, and over all time they are level."""

    def lead(model):
        means = model.predict(UNDATED).groupby(UNDATED["item"].astype(int) % 2)["prediction"].mean()
        return means[0] - means[1]

    assert lead(model) > lead(timeless) + 0.75


def test_the_future_is_better_than_without_times():
    future = RATINGS["timestamp"].rank() > 0.8 * len(RATINGS)
    past, held = RATINGS[~future], RATINGS[future]
    dated, timeless = (blendrec.fit(x, QUICK) for x in (past, past.drop(columns="timestamp")))
    assert rmse(errors(dated, held)) < rmse(errors(timeless, held)) - 0.1


def test_shuffled_times_do_no_harm(timeless):
    shuffled = TRAIN.assign(timestamp=np.random.default_rng(0).permutation(TRAIN["timestamp"]))
    model = blendrec.fit(shuffled, QUICK)
    for table in HELD, UNDATED:
        assert rmse(errors(model, table)) < rmse(errors(timeless, table)) + 0.01


def test_a_model_without_times_does_not_read_those_of_queries(timeless):
    found = timeless.predict(HELD.assign(timestamp="whenever"))
    pd.testing.assert_frame_equal(found, timeless.predict(UNDATED))


def test_a_new_user_folds_in_whatever_the_time(model):
    high, low = (model.fold_in(dict.fromkeys(map(str, range(20)), own)) for own in (5, 1))
    for table in HELD, UNDATED:
        above, below = (own.predict(table.assign(user="new"))["prediction"] for own in (high, low))
        assert np.mean(above - below) > 0.3


def test_a_named_column_is_a_feature_and_is_saved(model, tmp_path):
    blendrec.fit(TRAIN, DEVICE).save(tmp_path)
    loaded = blendrec.load(tmp_path)
    assert rmse(errors(loaded, HELD)) < rmse(errors(model, HELD)) - 0.03
    desk, phone, blank = (
        loaded.predict(UNDATED.assign(device=own))["prediction"] for own in ("desk ", "PHONE", None)
    )
    assert np.mean(desk - phone) == pytest.approx(0.7, abs=0.15)
    assert phone.mean() < blank.mean() < desk.mean()
    lacking = loaded.predict(UNDATED.drop(columns="device"))["prediction"]
    np.testing.assert_array_equal(lacking, blank)


def test_so_is_a_number():
    noise = np.random.default_rng(0).random(len(RATINGS))
    priced = RATINGS.assign(device=100 * (RATINGS["device"] == "Phone") + noise)
    model = blendrec.fit(priced, DEVICE)
    low, high = (model.predict(UNDATED.assign(device=own))["prediction"] for own in (0, 1e9))
    assert np.mean(low - high) > 0.5

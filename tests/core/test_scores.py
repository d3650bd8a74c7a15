"""Metrics, and the blend's scores, against plain references."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from blendrec import BlendrecError
from blendrec.blend.base import BlendSettings
from blendrec.blend.scoring import HeldOut, fit_and_score
from blendrec.data.predictions import line_up
from blendrec.evaluation import metrics
from blendrec.evaluation.leaderboard import cv_table, score_model

rng = np.random.default_rng(0)
USERS = rng.integers(150, size=2000)
TRUTH = pd.DataFrame({"user": USERS.astype(str), "item": np.arange(2000).astype(str)})
TRUTH["rating"] = rng.uniform(1, 5, 2000)
FRAMES = {
    name: TRUTH[["user", "item"]].assign(
        prediction=2 + 0.3 * TRUTH["rating"] + rng.normal(0, noise, 2000),
        support_user=9,
        support_item=9,
    )
    for name, noise in (("a", 0.3), ("b", 0.5))
}
ERRORS = [(frame["prediction"] - TRUTH["rating"]).to_numpy() for frame in FRAMES.values()]


def plain_rmse(errors):
    return (errors**2).mean() ** 0.5


def test_a_models_row():
    row = score_model("a", FRAMES["a"].assign(std=0.5), TRUTH)
    assert row["rmse"] == pytest.approx(plain_rmse(ERRORS[0]))
    assert row["mae"] == pytest.approx(abs(ERRORS[0]).mean())
    assert row["coverage_90"] == pytest.approx((abs(ERRORS[0]) < 0.5 * 1.64485).mean())
    assert row["rmse_low"] < row["rmse"] < row["rmse_high"]


@pytest.mark.parametrize("paired", [False, True])
def test_margins_agree_with_a_bootstrap_of_users(paired):
    rng = np.random.default_rng(1)
    own, rival = ERRORS[0] * rng.lognormal(0, 0.3, 150)[USERS], ERRORS[1]
    weights = rng.multinomial(150, np.full(150, 1 / 150), 2000)[:, USERS]
    draws = [np.sqrt(weights @ errors**2 / weights.sum(axis=1)) for errors in (own, rival)]
    margin = metrics.margin(own, USERS, rival if paired else None)
    assert margin == pytest.approx(1.96 * np.std(draws[0] - paired * draws[1]), rel=0.08)


def test_one_users_margin_comes_from_their_rows():
    assert metrics.margin(ERRORS[0], 0 * USERS) == metrics.margin(ERRORS[0], np.arange(2000)) > 0


def test_calibration_is_the_gap_between_forecast_and_share():
    ratings, columns = np.array([0.1, 0.1, 0.1, -2]), {"p_0.1": [0.95] * 4, "p_-2": [0.05] * 4}
    assert metrics.calibration_error(columns, ratings) == pytest.approx(0.2)
    assert np.isnan(metrics.calibration_error({}, ratings))


def test_the_linear_blend_is_scored_on_rows_that_it_never_saw():
    settings = BlendSettings(members=["a", "b"], method="linear", repeats=1)
    held_out = HeldOut(line_up(FRAMES, TRUTH), TRUTH, "holdout")
    blend, row, scored = fit_and_score(held_out, None, settings)
    predicted = scored["prediction"].to_numpy()
    table = np.column_stack([frame["prediction"] for frame in FRAMES.values()])
    folds = KFold(5, shuffle=True, random_state=42)
    expected = cross_val_predict(LinearRegression(), table, TRUTH["rating"], cv=folds)
    for rest, held in folds.split(table):
        reached = np.append(table[rest], TRUTH["rating"][rest])
        clipped = expected[held].clip(reached.min(), reached.max())
        np.testing.assert_allclose(predicted[held], clipped, atol=1e-5)
    errors = predicted - TRUTH["rating"].to_numpy()
    scores = [plain_rmse(errors[held]) for _, held in folds.split(table)]
    assert row["rmse"] == pytest.approx(plain_rmse(np.array(scores)))
    assert row["best_member"] == "a"
    assert row["gain"] == pytest.approx(plain_rmse(ERRORS[0]) - plain_rmse(errors))
    whole = LinearRegression().fit(table, TRUTH["rating"])
    np.testing.assert_allclose(blend.blender.weights()["weight"], [whole.intercept_, *whole.coef_])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame: frame[::-1],
        lambda frame: frame[:-1],
        lambda frame: frame[:0],
        lambda frame: frame.assign(item=frame["item"].replace("7", "07")),
    ],
)
def test_the_blend_refuses_rows_that_do_not_line_up(spoil):
    with pytest.raises(BlendrecError, match="predictions of b do not line up"):
        line_up({"a": FRAMES["a"], "b": spoil(FRAMES["b"])}, TRUTH)
    with pytest.raises(BlendrecError, match="do not line up"):
        line_up(FRAMES, spoil(TRUTH))


def test_the_cv_table():
    row = cv_table({"a": [{"rmse": x, "mae": 1.0} for x in (1.0, 2.0, 3.0)]}).iloc[0]
    assert list(row[["rmse_mean", "rmse_std", "mae_std", "fold2"]]) == [2, 1, 0, 3]

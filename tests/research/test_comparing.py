"""Paired differences, and the blend's row in cross-validation."""

import numpy as np
import pandas as pd
import pytest
from cheap import RATING

import blendrec
from blendrec.api.tables import StepsOnTables
from blendrec.config import preset
from blendrec.data.splits import TUNING, SplitSettings, make_split
from blendrec.evaluation import differences
from blendrec.settings import merged


def test_an_interval_agrees_with_a_bootstrap_over_users():
    rng = np.random.default_rng(0)
    users = np.arange(4000) // 20
    shared = rng.normal(size=4000) * rng.uniform(0.5, 2, 200)[users]
    errors = {"good": shared, "fair": shared + rng.normal(size=200)[users] / 2, "poor": 2 * shared}
    truth = pd.DataFrame({"user": users.astype(str), "rating": 0.0})
    frames = {name: pd.DataFrame({"prediction": own}) for name, own in errors.items()}
    table = differences.rmse_differences(list(errors), frames, truth, "holdout")
    assert list(table["model"] + ">" + table["other"]) == ["good>fair", "good>poor", "fair>poor"]
    draws = rng.integers(200, size=(3000, 200))
    drawn = {
        x: (np.bincount(users, own**2)[draws].sum(1) / 4000) ** 0.5 for x, own in errors.items()
    }
    for row in table.itertuples():
        gains = drawn[row.other] - drawn[row.model]
        assert row.gain == pytest.approx(gains.mean(), rel=0.03)
        assert row.gain_high - row.gain == pytest.approx(1.96 * gains.std(), rel=0.06)


def test_only_the_best_of_very_many_are_paired(monkeypatch):
    monkeypatch.setattr(differences, "MOST_MODELS", 3)
    scores = {f"m{number}": np.array([0, number / 10]) for number in range(6)}
    table = differences.ndcg_differences(scores, "holdout")
    assert {*table["model"], *table["other"]} == {"m3", "m4", "m5"}


def test_compare_gives_the_leaderboard_of_a_fit_and_its_gain(train):
    table, paired = blendrec.compare(train, RATING)
    fitted = blendrec.fit(train, RATING).leaderboard
    pd.testing.assert_frame_equal(table[["model", "rmse"]], fitted[["model", "rmse"]])
    blend = table.set_index("model").loc["blend"]
    pair = paired[paired[["model", "other"]].isin(["blend", blend["best_member"]]).all(axis=1)]
    assert pair["gain"].item() == pytest.approx(abs(blend["gain"]), abs=1e-6)
    width = pair["gain_high"].item() - pair["gain_low"].item()
    assert width == pytest.approx(blend["gain_high"] - blend["gain_low"], rel=1e-4)


def test_the_blends_first_fold_is_the_holdout(train):
    config = merged(RATING, {"blend": {"repeats": 1}})
    folds = blendrec.cross_validate(train, config).set_index("model")
    holdout = blendrec.compare(train, config).table.set_index("model")["rmse"]
    np.testing.assert_allclose(folds["fold0"][holdout.index], holdout, rtol=1e-6)
    assert folds["rows"]["blend"] == "5 folds of all ratings, by 5-fold CV within each"


def test_the_blend_has_no_row_unless_its_members_have(train):
    table = blendrec.cross_validate(train, merged(RATING, {"evaluate": {"cv": ["biases"]}}))
    assert list(table["model"]) == ["biases"]


def test_by_time_the_blend_learns_before_the_period_that_it_predicts(whole):
    """Weights that were learnt within the last period would see that its ratings are lower."""
    last = whole["timestamp"] > whole["timestamp"].quantile(2 / 3)
    shifted = whole.assign(rating=whole["rating"] - 2 * last)
    config = {
        "split": {"method": "time", "folds": 2},
        "data": {"format": {"values_are_ratings": True}},
    }
    errors = blendrec.cross_validate(shifted, merged(RATING, config)).set_index("model")["fold1"]
    assert errors["blend"] > 2 and errors["blend"] == pytest.approx(errors["biases"], abs=0.1)


@pytest.mark.parametrize("method", ["auto", "user", "time", "last", "file"])
@pytest.mark.parametrize(("inner", "outer"), [(TUNING, "holdout"), ("fold1_inner", "fold1")])
def test_an_inner_split_cuts_the_outer_ones_training_rows(whole, method, inner, outer):
    settings = SplitSettings(method=method, file="held.csv" if method == "file" else None)
    table = whole.astype({"user": str, "item": str})
    one, other = (
        make_split(x, settings.affecting(x), table, listed=table[::7]) for x in (inner, outer)
    )
    assert sorted([*one.train.index, *one.truth.index]) == list(other.train.index)
    if (inner, method) == (TUNING, "time"):
        assert one.train["timestamp"].max() < one.truth["timestamp"].min()


def test_the_best_preset_runs_and_no_holdout_rating_reaches_its_weights(train):
    models = preset("best")["models"]
    short = {name: {"iterations": 10} for name, own in models.items() if own["family"] == "bfm"}
    config = {"models": short, "split": {"folds": 2}}
    changed, held = train.copy(), make_split("holdout", SplitSettings(), train).truth.index
    changed.loc[held, "rating"] = 6 - changed["rating"]
    found = []
    for table in train, changed:
        steps = StepsOnTables(table, config, preset="best")
        found.append(steps.compute([steps.fit_blend()["weights"], steps.fit_blend()["score"]]))
    (weights, score), (other_weights, other_score) = found
    assert set(models) <= set(weights["term"]) and weights.equals(other_weights)
    assert score["rows"] == "holdout, by weights from the inner out-of-fold rows"
    assert score["rmse"] < 1.05 < 1.5 < other_score["rmse"]

import subprocess
import sys

import numpy as np
import pytest
import xgboost
from sklearn import linear_model
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPRegressor

from blendrec import parallel
from blendrec.blend import BLENDERS, base
from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import Blend, cross_validate
from blendrec.blend.selection import forward_selection
from blendrec.config import Config, preset
from blendrec.data.predictions import predictions
from blendrec.errors import BlendrecError
from blendrec.settings import merged
from blendrec.storage import store

METHODS = ["ridge", "lasso", "mlp", "xgboost", "forest"]
SMALL = {"mlp": {"epochs": 30}, "xgboost": {"trees": 30}, "forest": {"trees": 10, "depth": 4}}


def as_members(columns):
    ones = np.ones(len(next(iter(columns.values()))), np.int32)
    support = {"support_user": ones, "support_item": ones}
    return {name: {"prediction": x.astype("f4")} | support for name, x in columns.items()}


def planted(rows=3000, seed=0):
    """The ratings are 0.7 a + 0.3 b and noise; `useless` knows nothing."""
    a, b, useless, noise = np.random.default_rng(seed).normal(3, 0.7, (4, rows))
    ratings = 0.7 * a + 0.3 * b + 0.3 * (noise - 3)
    return as_members({"a": a, "b": b, "useless": useless}), ratings.astype("f4")


def settings(method="linear", **more):
    return BlendSettings(members=["a"], method=method, **SMALL | more)


def library_predictions(method, x, y, new):
    if method == "mlp":
        network = MLPRegressor(max_iter=30, random_state=42)
        network.fit((x - y.mean()) / y.std(), (y - y.mean()) / y.std())
        return y.mean() + y.std() * network.predict((new - y.mean()) / y.std())
    model = {
        "ridge": linear_model.Ridge(200),
        "lasso": linear_model.Lasso(0.05),
        "xgboost": xgboost.XGBRegressor(n_estimators=30, max_depth=7, learning_rate=0.04),
        "forest": RandomForestRegressor(10, max_depth=4, random_state=42),
    }[method]
    return model.fit(x, y).predict(new)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", METHODS)
def test_plain_arrays_predict_as_the_library_does(method):
    """On the training rows too, where predictions equal XGBoost's split points."""
    members, ratings = planted()
    own = settings(method, ridge={"alpha": 200}, lasso={"alpha": 0.05})
    blender = BLENDERS[method].load().fit(members, ratings, own)
    for rows in members, planted(seed=1)[0]:
        expected = library_predictions(method, predictions(members), ratings, predictions(rows))
        np.testing.assert_allclose(blender.predict(rows), expected, atol=1e-4)
    weights = blender.weights().set_index("term")["weight"]
    assert weights["a"] > 2 * weights["b"] > 10 * abs(weights["useless"])


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing_and_the_seed_does(method):
    members, ratings = planted(9000)

    def predict(threads, seed):
        with parallel.threads(threads):
            blend = Blend.fit(members, ratings, settings(method, seed=seed))
            return blend.predict(members)["prediction"]

    np.testing.assert_array_equal(predict(1, 0), predict(2, 0))
    assert np.array_equal(predict(1, 0), predict(1, 1)) == (method not in ("mlp", "forest"))


def test_saved_blends_predict_without_their_libraries(tmp_path):
    members, ratings = planted(500)
    np.savez(tmp_path / "members.npz", **{name: x["prediction"] for name, x in members.items()})
    expected = {}
    for method in METHODS:
        blend = Blend.fit(members, ratings, settings(method))
        store.save(blend, tmp_path / method)
        expected[method] = blend.blender.predict(members)
    script = """
import sys, numpy as np
sys.modules.update(sklearn=None, xgboost=None)
from blendrec.storage import store
from blendrec.blend.fitting import Blend
members = {name: {"prediction": x} for name, x in np.load("members.npz").items()}
blends = {name: store.load(Blend, name) for name in sys.argv[1:]}
np.savez("out.npz", **{name: blend.blender.predict(members) for name, blend in blends.items()})
"""
    subprocess.run([sys.executable, "-c", script, *METHODS], cwd=tmp_path, check=True)
    np.testing.assert_equal(dict(np.load(tmp_path / "out.npz")), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [2, 40])
def test_few_rows_and_equal_or_constant_members_give_a_score(method, rows):
    members, ratings = planted(rows)
    members |= as_members({"twin": members["a"]["prediction"], "flat": np.full(rows, 3.0)})
    scores, _ = cross_validate(members, ratings, settings(method, folds=2, repeats=1))
    assert (scores < 2).all()


def test_ctrl_c_stops_the_network(monkeypatch):
    def interrupt(*args, **keys):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Blend.fit(*planted(50), settings("mlp"))


def test_a_missing_xgboost_is_refused_with_the_config(monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(BlendrecError, match=r"`blend.method`.*pip install \".\[xgboost\]\""):
        Config(merged(preset(None), {"blend": {"method": "xgboost"}}))
    assert Config(preset("paper")).blend.method == "linear"


def test_selection_finds_the_planted_members_and_scores_as_scikit_learn_does():
    members, ratings = planted()
    members |= {"twin": members["a"]} | as_members({"flat": np.full(len(ratings), 3.0)})
    table = forward_selection(members, ratings, settings(repeats=1), 4)
    assert list(table["step"]) == ["1", "2", "3", "4", "auto"]
    assert list(table["added"][:2]) == ["a", "b"] and list(table["agreement"][:2]) == [1, 1]
    for size in 1, 2:
        x, folds = predictions(members)[:, :size], KFold(5, shuffle=True, random_state=42)
        squares = -cross_val_score(
            linear_model.LinearRegression(), x, ratings, cv=folds, scoring="neg_mean_squared_error"
        )
        assert table["rmse"][size - 1] == pytest.approx(np.sqrt(squares.mean()), abs=2e-4)
        assert table["search_rmse"][size - 1] == pytest.approx(np.sqrt(squares.mean()), abs=1e-5)


def test_selection_among_noise_reports_no_gain():
    ratings, *noise = np.random.default_rng(0).normal(size=(101, 150))
    members = as_members({f"m{number}": column for number, column in enumerate(noise)})
    table = forward_selection(members, ratings, settings(), 8)
    assert table["search_rmse"].min() < 0.96 * ratings.std()
    assert table["rmse"].min() > 0.99 * ratings.std()

"""What every family in the table promises, behind `Predictor`."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import yaml
from every_family import MODELS, NO_RANKERS

import blendrec
from blendrec import parallel
from blendrec.config import WORKFLOW
from blendrec.data.dataset import Dataset
from blendrec.data.predictions import blended
from blendrec.evaluation import metrics
from blendrec.models import FAMILIES
from blendrec.models.base import Context, Pairs
from blendrec.models.predictor import Predictor
from blendrec.ratings import Ratings
from blendrec.stages.base import BuiltStage
from blendrec.storage import store

SCALES = {
    "stars": lambda x: np.clip(np.round(3 + x), 1, 5),
    "half_stars": lambda x: np.clip(np.round(6 + 2 * x), 1, 10) / 2,
    "zero_to_ten": lambda x: np.clip(np.round(3 + 2.5 * x), 0, 10),
    "likes": lambda x: 1.0 * (x > 0),
    "continuous": lambda x: 7 * x + 2,
    "negative": lambda x: x - 20,
    "huge": lambda x: 1e12 * (x + 5),
    "minute": lambda x: 1e-9 * x,
    "equal": lambda x: np.full_like(x, 4),
}


@cache
def planted(scale, users=90, items=40):
    """Biases and two factors. One more user and item are known only from an unrated pair."""
    rng = np.random.default_rng(0)
    latent = 0.3 * rng.normal(size=(users, 2)) @ rng.normal(size=(2, items))
    latent += 0.6 * rng.normal(size=(users, 1)) + 0.7 * rng.normal(size=items)
    latent += 0.3 * rng.normal(size=latent.shape)
    who, what = rng.permutation(np.argwhere(rng.random(latent.shape) < 0.5)).T
    table = pd.DataFrame({"user": who.astype(str), "item": what.astype(str)})
    table["rating"] = SCALES[scale](latent[who, what])
    extra = pd.DataFrame({"user": ["1", "idle"], "item": ["unrated", "1"]})
    held = len(table) // 5
    return Dataset.of(table[held:], extra, False), table[:held]


def fit(settings, data, threads=1):
    family = settings["family"]
    params = FAMILIES[family].load().Params(**{k: x for k, x in settings.items() if k != "family"})
    with parallel.threads(threads):
        wanted = {key: own for key, own in params.stages().items() if not own.reads_tables}
        stages = {key: BuiltStage.build(own, data).stage for key, own in wanted.items()}
        model = Predictor.fit(family, params, data.train, Context(stages=stages))
    return model, {key: stages[key].for_serving() for key in model.stage_keys}


@cache
def fitted(name):
    return fit(MODELS[name], planted("stars")[0])


def every_pair(data):
    return np.indices((data.users.slots, data.items.slots), np.int32).reshape(2, -1)


def indices(data, table):
    pairs = data.pairs(table)
    return pairs.users, pairs.items


def describe(model, stages, pairs, threads=1):
    with parallel.threads(threads):
        return model.predict(Pairs(*pairs, stages=stages))


@pytest.mark.parametrize("name", MODELS)
class TestContract:
    def test_a_second_fit_is_identical(self, name):
        data = planted("stars")[0]
        again = describe(*fit(MODELS[name], data), every_pair(data))
        np.testing.assert_equal(again, describe(*fitted(name), every_pair(data)))

    def test_threads_change_nothing(self, name, monkeypatch):
        monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
        data = planted("stars", 400, 150)[0]  # Enough for the work to be shared out.
        settings = MODELS[name] | {
            key: 3 for key in ("epochs", "iterations") if key in MODELS[name]
        }
        one, two = (describe(*fit(settings, data, n), every_pair(data), n) for n in (1, 2))
        np.testing.assert_equal(one, two)

    @pytest.mark.parametrize("scale", SCALES)
    def test_beats_the_mean_on_any_scale(self, name, scale):
        data, truth = planted(scale)
        model, stages = fit(MODELS[name], data)
        columns = describe(model, stages, every_pair(data))
        assert all(np.isfinite(column).all() for column in columns.values())
        low, high = data.train.limits
        assert low <= columns["prediction"].min() <= columns["prediction"].max() <= high
        ratings = truth["rating"].to_numpy()
        errors = describe(model, stages, indices(data, truth))["prediction"] - ratings
        assert metrics.rmse(errors) <= 0.9 * metrics.rmse(data.train.mean - ratings)

    def test_unknown_and_unrated_ids_follow_the_other_side(self, name):
        (data, _), (model, stages) = planted("stars"), fitted(name)
        table = pd.DataFrame({"user": data.train.users, "item": data.train.items})
        for side, other, strangers in (
            ("user", "item", ["nobody", "idle"]),
            ("item", "user", ["nothing", "unrated"]),
        ):
            means = table.assign(rating=data.train.values).groupby(other)["rating"].mean()
            for stranger in strangers:
                names = getattr(data, f"{other}s").index[means.index]
                keys = pd.DataFrame({side: stranger, other: names})
                found = describe(model, stages, indices(data, keys))
                assert not found[f"support_{side}"].any()
                assert np.corrcoef(found["prediction"], means)[0, 1] > 0.8
                assert abs(found["prediction"].mean() - data.train.mean) < 0.6

    def test_a_score_does_not_depend_on_the_batch(self, name):
        pairs = every_pair(planted("stars")[0])
        whole = describe(*fitted(name), pairs)
        for size in 0, 1, 7, 500:
            rows = np.random.default_rng(size).integers(pairs.shape[1], size=size)
            part = describe(*fitted(name), np.ascontiguousarray(pairs[:, rows]))
            assert part.keys() == whole.keys()
            for key, column in part.items():
                np.testing.assert_allclose(column, whole[key][rows], atol=1e-5, err_msg=key)

    def test_comes_back_from_plain_files(self, name, tmp_path):
        (model, stages), pairs = fitted(name), every_pair(planted("stars")[0])
        store.save(model, tmp_path / "saved")
        assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {".json", ".npy"}
        loaded = store.load(Predictor, tmp_path / "saved")
        np.testing.assert_equal(describe(loaded, stages, pairs), describe(model, stages, pairs))

    def test_a_fold_in_keeps_the_columns_that_a_blend_reads(self, name):
        """A stand-in for a family that cannot fold in has nothing but a prediction to offer."""
        (data, _), (model, stages) = planted("stars"), fitted(name)
        items = np.arange(data.items.slots, dtype=np.int32)
        history = Ratings(0 * items[:9], items[:9], np.full(9, 5, np.float32), 1, len(items))
        columns = describe(model, stages, (0 * items, items)).keys()
        stages = {key: stage.fold_in(history) for key, stage in stages.items()}
        if folded := model.fold_in(history, Context(stages=stages)):
            assert describe(folded, stages, (0 * items, items)).keys() == columns
        else:
            assert set(filter(blended, columns)) == {"prediction", "support_user", "support_item"}

    def test_times_and_weights_that_never_vary_change_nothing(self, name):
        data = planted("stars")[0]
        train = replace(data.train, **{x: np.ones(len(data.train)) for x in ("times", "weights")})
        again = describe(*fit(MODELS[name], replace(data, train=train)), every_pair(data))
        np.testing.assert_equal(again, describe(*fitted(name), every_pair(data)))

    def test_a_single_rating(self, name):
        table = pd.DataFrame({"user": ["a"], "item": ["b"], "rating": [2.5]})
        data = Dataset.of(table, table[:0], False)
        assert (describe(*fit(MODELS[name], data), every_pair(data))["prediction"] == 2.5).all()


def test_the_manuals_new_family_works(tmp_path, monkeypatch):
    page = (WORKFLOW / "docs/extending.md").read_text("utf-8")
    module, config = re.findall(r"```(?:python|yaml)\n(.*?)```", page, re.DOTALL)[:2]
    (tmp_path / "my_models.py").write_text(module, "utf-8")
    monkeypatch.chdir(tmp_path)
    model = blendrec.fit(planted("stars")[1], yaml.safe_load(config) | NO_RANKERS)
    family = "offsets"
    assert family in set(model.leaderboard["family"])
    assert len(model.fold_in({"1": 5}).recommend()) == 10
    monkeypatch.setitem(MODELS, family, {"family": family})
    suite = TestContract()
    suite.test_beats_the_mean_on_any_scale(family, "negative")
    suite.test_unknown_and_unrated_ids_follow_the_other_side(family)
    suite.test_a_score_does_not_depend_on_the_batch(family)
    suite.test_comes_back_from_plain_files(family, tmp_path / "folder")

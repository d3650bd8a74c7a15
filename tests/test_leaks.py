"""Held-out values reach no fit, of any family, under any way of splitting."""

import numpy as np
import pytest
from every_family import MODELS, NO_RANKERS
from planted import QUICK, planted

import blendrec
from blendrec.data.splits import SplitSettings, make_split
from blendrec.models.predictor import Predictor
from blendrec.synthetic import synthetic_ratings

RATINGS = synthetic_ratings(60, 30, 700)
RATINGS["timestamp"] = 1000 + np.random.default_rng(0).permutation(len(RATINGS))


def held_out_predictions(table, config, monkeypatch, **tables):
    """Every prediction of every fit that `blendrec.fit` makes before the one on all ratings."""
    made, predict = [], Predictor.predict

    def recording(self, pairs):
        made.append(predict(self, pairs))
        return made[-1]

    with monkeypatch.context() as patch:
        patch.setattr(Predictor, "predict", recording)
        patch.setattr(blendrec.Recommender, "with_ready_lists", lambda model: model)
        model = blendrec.fit(table, config, interactions=table, cores=1, **tables)
    return made, model.score["rmse"]


@pytest.mark.parametrize("method", ["random", "user", "time", "file"])
def test_changing_the_held_out_ratings_changes_only_the_scores(method, tmp_path, monkeypatch):
    listed = RATINGS[::6]
    listed.to_csv(tmp_path / "held.csv", index=False)
    split = {"method": method, "file": str(tmp_path / "held.csv") if method == "file" else None}
    held = make_split("holdout", SplitSettings(**split), RATINGS, listed=listed).truth.index
    changed = RATINGS.copy()
    changed.loc[held, "rating"] = np.random.default_rng(0).uniform(0, 7, len(held))
    config = {"models": MODELS, "blend": {"members": list(MODELS), "method": "linear"}}
    config |= NO_RANKERS
    config["split"] = split
    (one, score), (other, other_score) = (
        held_out_predictions(table, config, monkeypatch) for table in (RATINGS, changed)
    )
    assert len(one) >= len(MODELS) and other_score > score + 0.5
    np.testing.assert_equal(one, other)


@pytest.mark.parametrize("method", ["random", "time"])
class TestWithTimesAndFeatures:
    ratings, users, items = planted(60, 40, sittings=3, length=6)

    def predictions(self, table, method, monkeypatch, items=items):
        config = QUICK | {"split": {"method": method}}
        config["data"] = {"format": {"feature_columns": ["device"]}}
        made, _ = held_out_predictions(table, config, monkeypatch, users=self.users, items=items)
        assert any({"hint_mood_day", "hint_alike_genres"} <= own.keys() for own in made)
        return made

    def held(self, method):
        return make_split("holdout", SplitSettings(method=method), self.ratings).truth.index

    def test_held_out_ratings_reach_no_fit_even_through_a_table(self, method, monkeypatch):
        changed, found = self.ratings.copy(), []
        changed.loc[self.held(method), "rating"] = 6 - changed["rating"]
        for table in self.ratings, changed:
            means = self.items["item"].map(table.groupby("item")["rating"].mean())
            found.append(
                self.predictions(table, method, monkeypatch, self.items.assign(avg_score=means))
            )
        np.testing.assert_equal(*found)

    def test_a_held_out_rows_time_and_device_reach_only_its_own_prediction(
        self, method, monkeypatch
    ):
        held, changed = self.held(method), self.ratings.copy()
        changed.loc[held[::2], "timestamp"] += 10**7
        changed.loc[held[::2], "device"] = "Watch"
        one, other = (self.predictions(own, method, monkeypatch) for own in (self.ratings, changed))
        assert any(
            (a["prediction"] != b["prediction"]).any() for a, b in zip(one, other, strict=True)
        )
        for columns in one + other:
            if len(columns["prediction"]) == len(held):
                columns |= {name: own[1::2] for name, own in columns.items()}
        np.testing.assert_equal(one, other)

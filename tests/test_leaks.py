"""Held-out values reach no fit, of any family, under any way of splitting."""

import numpy as np
import pytest
from every_family import MODELS

import blendrec
from blendrec.data.splits import SplitSettings, make_split
from blendrec.models.predictor import Predictor
from blendrec.synthetic import synthetic_ratings

RATINGS = synthetic_ratings(60, 30, 700)
RATINGS["timestamp"] = 1000 + np.random.default_rng(0).permutation(len(RATINGS))


def held_out_predictions(table, config, monkeypatch):
    """Every prediction of every fit that `blendrec.fit` makes before the one on all ratings."""
    made, predict = [], Predictor.predict

    def recording(self, pairs):
        made.append(predict(self, pairs))
        return made[-1]

    with monkeypatch.context() as patch:
        patch.setattr(Predictor, "predict", recording)
        model = blendrec.fit(table, config, interactions=table, cores=1)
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
    config["split"] = split
    (one, score), (other, other_score) = (
        held_out_predictions(table, config, monkeypatch) for table in (RATINGS, changed)
    )
    assert len(one) >= len(MODELS) and other_score > score + 0.5
    np.testing.assert_equal(one, other)

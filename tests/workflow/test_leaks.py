"""Held-out values never reach a fit. Each run starts with no results, so that every fit is made."""

import numpy as np
import pandas as pd
import pytest
from finished import finished, query_pairs, twin
from pandas.testing import assert_frame_equal
from sklearn.model_selection import train_test_split

from blendrec.config import preset

TARGETS = [f"predictions/{name}/holdout.parquet" for name in preset(None)["models"]]


@pytest.fixture
def done(tmp_path_factory):
    return finished(tmp_path_factory)


def change_the_holdout(project):
    """To values off the scale and between its levels, which would also change the likelihood."""
    ratings = pd.read_csv(project.ratings).astype({"rating": float})
    held = train_test_split(ratings.index, test_size=0.2, random_state=42)[1]
    ratings.loc[held, "rating"] = np.random.default_rng(0).uniform(-50, 50, len(held))
    ratings.to_csv(project.ratings, index=False)


def predict_the_holdout(project):
    project.run(*(f"results/{name}" for name in TARGETS))


def assert_only_the_truth_differs(one, other):
    truths = [own.table("splits/holdout/truth.parquet")["rating"] for own in (one, other)]
    assert (truths[0] != truths[1]).all()
    for name in TARGETS:
        assert_frame_equal(one.table(name), other.table(name), check_exact=True)


def test_with_rated_queries_whose_ratings_are_never_read(done, tmp_path):
    other = twin(done, tmp_path)
    change_the_holdout(other)
    queries = pd.read_csv(other.queries)
    queries.assign(Prediction=queries.index % 9).to_csv(other.queries, index=False)
    predict_the_holdout(other)
    assert_frame_equal(*(own.table("data/queries.parquet") for own in (done, other)))
    assert_only_the_truth_differs(done, other)
    assert len(other.table("splits/holdout/extra.parquet")) == 600 + len(query_pairs(done))


def test_with_candidates_which_stay_out_of_the_pattern(done, tmp_path):
    """Plain pairs are not taken as rated, and nor is a Kaggle sample if the key says so."""
    one = twin(done, tmp_path / "one")
    query_pairs(done)[:50].to_csv(one.queries, index=False)
    other = twin(done, tmp_path / "other", {"data": {"queries_are_rated": False}})
    change_the_holdout(other)
    for own in one, other:
        predict_the_holdout(own)
        assert own.table("splits/holdout/extra.parquet").empty
    assert_only_the_truth_differs(one, other)

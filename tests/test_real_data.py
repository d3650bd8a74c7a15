"""The default blend's scores on real ratings."""

import numpy as np
import pytest
from released import members_of

import blendrec
from blendrec.evaluation.metrics import coverage, rmse
from blendrec.reading.ratings import read_ratings

SETS = {"ml": "ml-latest-small/ml-latest-small.zip", "tweets": "movietweetings/ratings.dat"}


def test_the_competitions_holdout(real_data):
    ratings, sample = (real_data / f"cil/{x}.csv.zip" for x in ("data_train", "sampleSubmission"))
    assert blendrec.fit(ratings, rated_queries=sample).score["rmse"] <= 0.9505


@pytest.mark.parametrize(("name", "most"), [("ml", 0.8010), ("tweets", 1.5130)])
def test_a_random_holdout(real_data, name, most):
    score = blendrec.fit(real_data / SETS[name]).score
    assert score["rmse"] <= most
    assert 0.89 < score["coverage_90"] < 0.93


@pytest.mark.parametrize("task", ["user", "item", "timestamp"])
@pytest.mark.parametrize("name", SETS)
def test_new_ids_and_the_future_are_no_worse_than_biases(real_data, name, task):
    """With short chains, which new ids do not depend on, and which only make the future harder."""
    table = read_ratings(real_data / SETS[name]).ratings
    if task == "timestamp":
        held = table[task].rank(method="first") > 0.8 * len(table)
    else:
        ids = table[task].cat.categories
        held = table[task].isin(np.random.default_rng(0).choice(ids, len(ids) // 4, replace=False))
    short = {name: {"iterations": 60} for name in ("pattern_ordinal", "pattern_gaussian")}
    model = blendrec.fit(table[~held], {"models": short})
    pairs = table[held]
    rival = members_of(model, pairs)["biases"]["prediction"] - pairs["rating"]
    found = model.predict(pairs)
    errors = found["prediction"] - pairs["rating"]
    assert rmse(errors) <= rmse(rival) + 0.003
    assert abs(errors.mean()) <= abs(rival.mean()) + 0.05
    assert coverage(errors, found["std"]) >= 0.88

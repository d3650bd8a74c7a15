"""The default blend's scores on real ratings."""

import numpy as np
import pytest
from every_family import NO_RANKERS
from released import members_of

import blendrec
from blendrec.evaluation.metrics import coverage, rmse
from blendrec.reading.ratings import read_ratings

SETS = {"ml": "ml-latest-small/ml-latest-small.zip", "tweets": "movietweetings/ratings.dat"}
ITEMS = {"ml": SETS["ml"], "tweets": "movietweetings/movies.dat"}


def blends_row(ratings, **more):
    return blendrec.compare(ratings, **more).table.set_index("model").loc["blend"]


def test_the_competitions_holdout(real_data):
    ratings, sample = (real_data / f"cil/{x}.csv.zip" for x in ("data_train", "sampleSubmission"))
    assert blends_row(ratings, rated_queries=sample)["rmse"] <= 0.9495


@pytest.mark.parametrize(
    ("name", "most"), [("ml", (0.760, 0.803, 0.785)), ("tweets", (1.490, 1.76, 1.493))]
)
def test_a_random_holdout(real_data, name, most):
    score = blends_row(real_data / SETS[name], items=real_data / ITEMS[name])
    np.testing.assert_array_less([score[x] for x in ("rmse", "rmse_new_item", "rmse_now")], most)
    assert 0.89 < score["coverage_90"] < 0.93


@pytest.mark.parametrize(
    ("task", "described", "slack"),
    # With features, a quarter of the items is decided by the few most popular among them.
    [("user", False, 0.003), ("item", False, 0.003), ("item", True, 0.01), ("timestamp", True, 0)],
)
@pytest.mark.parametrize("name", SETS)
def test_new_ids_and_the_future_are_no_worse_than_biases(
    real_data, name, task, described, slack, monkeypatch
):
    """With short chains, which new ids hardly depend on, and which only make the future harder."""
    monkeypatch.setattr(blendrec.Recommender, "with_ready_lists", lambda model: model)
    table = read_ratings(real_data / SETS[name]).ratings
    if task == "timestamp":
        held = table[task].rank(method="first") > 0.8 * len(table)
    else:
        ids = table[task].cat.categories
        held = table[task].isin(np.random.default_rng(0).choice(ids, len(ids) // 4, replace=False))
    short = {name: {"iterations": 60} for name in ("pattern_ordinal", "pattern_gaussian")}
    config = {"models": short, "blend": {"repeats": 1}} | NO_RANKERS
    model = blendrec.fit(table[~held], config, items=real_data / ITEMS[name] if described else None)
    for pairs in table[held], table[held].drop(columns="timestamp"):
        rival = members_of(model, pairs)["biases"]["prediction"] - pairs["rating"]
        found = model.predict(pairs)
        errors = found["prediction"] - pairs["rating"]
        assert rmse(errors) <= rmse(rival) + slack
        assert coverage(errors, found["std"]) >= 0.88
        if not (task == "item" and described):  # They lean to the long tail.
            assert abs(errors.mean()) <= abs(rival.mean()) + 0.05


def test_lists_on_the_latest_tenth_of_online_retail(real_data):
    found = blendrec.compare(real_data / "online-retail/transactions.parquet").table
    scores = found.set_index("order")["ndcg"]
    assert scores["chance"] == scores.max() >= 0.125

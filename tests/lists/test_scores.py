"""How lists are split and scored."""

import numpy as np
import pandas as pd
import pytest
from shopping import shopping
from sklearn.metrics import ndcg_score

from blendrec.data.ids import Ids
from blendrec.data.splits import SplitSettings, make_split, ranking_splits
from blendrec.evaluation.lists import margin, user_scores, variety
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.sparse import Rows

EVENTS = shopping()[0]


def test_measures_against_their_definitions():
    rng = np.random.default_rng(0)
    scores, liked = rng.random((30, 41)), rng.random((30, 41)) < np.linspace(0, 0.4, 30)[:, None]
    liked[:, 0] = True
    best = np.argsort(-scores)[:, :5].astype(np.int32)
    lists = Rows(5 * np.arange(31), best.ravel(), np.ones(150, "f4"), 41)
    starts = np.append(0, liked.sum(1).cumsum())
    found = user_scores(lists, Rows(starts, liked.nonzero()[1], np.ones(starts[-1], "f4"), 41), 5)
    hits = np.take_along_axis(liked, best, axis=1)
    assert found["ndcg"].mean() == pytest.approx(ndcg_score(liked, scores, k=5))
    np.testing.assert_allclose(found["recall"], hits.sum(1) / liked.sum(1))
    np.testing.assert_allclose(found["precision"], hits.mean(1))
    np.testing.assert_allclose(found["mrr"], hits.any(1) / (1 + hits.argmax(1)))
    np.testing.assert_allclose(found["hit_rate"], hits.any(1))
    assert variety(lists, np.full(41, 4), 32) == {
        "coverage": len(set(best.flat)) / 40,
        "novelty": 3,
    }


def test_an_interval_holds_the_mean_95_times_in_100():
    samples = np.random.default_rng(0).random((1000, 80))
    assert np.mean([abs(own.mean() - 0.5) < margin(own) for own in samples]) == pytest.approx(
        0.95, abs=0.02
    )


def test_unknown_users_and_items_each_count():
    truth = pd.DataFrame({"user": list("aaaaxy"), "item": list("11781" + "1")})
    found = Relevant.of(truth, Ids.of(["a"]), Ids.of(["1"]))
    assert found.users.tolist() == [0, 1, 1] and found.items.counts.tolist() == [3, 1, 1]


def test_dated_lists_are_split_into_the_latest_periods():
    events = EVENTS.assign(timestamp=EVENTS["timestamp"] // 50_000 * 50_000)
    rest = events
    for name in ranking_splits(3):
        made = make_split(name, SplitSettings(), events)
        assert made.train["timestamp"].max() < made.truth["timestamp"].min()
        assert sorted([*made.train.index, *made.truth.index]) == sorted(rest.index)
        assert len(made.truth) / len(rest) == pytest.approx(0.1, abs=0.01)
        rest = made.train
    asked_for = make_split("ranking", SplitSettings(method="time", holdout=0.3), events)
    assert len(asked_for.truth) / len(events) == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(("name", "method"), [("ranking", "auto"), ("holdout", "last")])
def test_positions_are_split_by_each_users_last(name, method):
    events = EVENTS.assign(timestamp=EVENTS.groupby("user")["timestamp"].rank(method="first"))
    events.loc[len(events)] = "once", "1", 1, 1
    made = make_split(name, SplitSettings(method=method), events)
    assert set(made.truth["timestamp"]) == {12} and len(made.truth) == 300
    assert set(make_split("ranking1", SplitSettings(method=method), events).truth["timestamp"]) == {
        11
    }


def test_undated_lists_share_the_ratings_holdout():
    events = EVENTS.drop(columns="timestamp")
    holdout, outer, inner = (
        make_split(name, SplitSettings(), events) for name in ("holdout", "ranking", "ranking1")
    )
    assert outer.truth.equals(holdout.truth)
    assert sorted([*inner.train.index, *inner.truth.index]) == list(outer.train.index)

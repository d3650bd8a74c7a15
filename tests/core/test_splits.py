import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, train_test_split

from blendrec import BlendrecError
from blendrec.data.splits import SplitSettings, make_split
from blendrec.synthetic import synthetic_ratings

RATINGS = synthetic_ratings(40, 30, 503)
RATINGS["timestamp"] = np.random.default_rng(0).integers(100, size=len(RATINGS))
OTHERS = pd.DataFrame({"user": ["1", "x"], "item": ["y", "2"]})


def split(name="holdout", ratings=RATINGS, more=None, **settings):
    return make_split(name, SplitSettings(**settings).affecting(name), ratings, **more or {})


def pairs(table):
    return set(zip(table["user"], table["item"], strict=True))


@pytest.mark.parametrize("count", [10, 15, 35, 503])
@pytest.mark.parametrize("settings", [{}, {"holdout": 0.33, "seed": 7}])
def test_the_holdout_is_scikit_learns(count, settings):
    share, seed = settings.get("holdout", 0.2), settings.get("seed", 42)
    train, held = train_test_split(np.arange(count), test_size=share, random_state=seed)
    made = split(ratings=RATINGS[:count], **settings)
    assert (list(made.train.index), list(made.truth.index)) == (sorted(train), sorted(held))


def test_folds_are_scikit_learns():
    for number, (train, held) in enumerate(KFold(5, shuffle=True, random_state=42).split(RATINGS)):
        made = split(f"fold{number}")
        assert (list(made.train.index), list(made.truth.index)) == (list(train), list(held))


@pytest.mark.parametrize("share", [0.2, 0.9])
def test_by_user_takes_each_users_share_and_leaves_a_rating(share):
    held = split(method="user", holdout=share).truth["user"].value_counts()
    for user, count in RATINGS["user"].value_counts().loc[lambda counts: counts > 0].items():
        assert held[user] == min(round(share * count), count - 1)


def test_folds_by_user_share_out_each_users_ratings():
    truths = [split(f"fold{number}", method="user", folds=3).truth for number in range(3)]
    assert sorted(pd.concat(truths).index) == list(RATINGS.index)
    counts = pd.concat([truth["user"].value_counts() for truth in truths], axis=1)
    assert (counts.max(axis=1) - counts.min(axis=1)).max() == 1


@pytest.mark.parametrize(("name", "sizes"), [("holdout", (402, 101)), ("fold1", (168, 84))])
def test_by_time_predicts_the_future(name, sizes):
    made, times = split(name, method="time"), RATINGS["timestamp"]
    assert times[made.train.index].max() <= times[made.truth.index].min()
    assert (len(made.train), len(made.truth)) == sizes


def test_a_file_lists_the_holdout():
    made = split(more={"listed": RATINGS.iloc[[9, 3, 3, 70]]}, method="file", file="held.csv")
    assert (list(made.truth.index), len(made.train)) == ([3, 9, 70], 500)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ratings": RATINGS[:5]}, "4 ratings to fit and 1 to score"),
        ({"ratings": RATINGS.drop(columns="timestamp"), "method": "time"}, "needs a timestamp"),
        ({"more": {"listed": OTHERS}, "method": "file", "file": "f"}, "2 pairs that have no rat"),
        ({"more": {"listed": RATINGS}, "method": "file", "file": "f"}, "0 ratings to fit"),
    ],
)
def test_an_impossible_split_says_why(given, message):
    with pytest.raises(BlendrecError, match=message):
        split(**given)


@pytest.mark.parametrize("name", ["holdout", "fold0", "ranking", "test"])
def test_held_out_pairs_enter_the_pattern_only_with_rated_queries(name):
    assert pairs(split(name, more={"interactions": [OTHERS]}).extra) == pairs(OTHERS)
    made = split(name, more={"rated_queries": OTHERS})
    assert pairs(made.extra) == pairs(OTHERS) | (set() if name == "ranking" else pairs(made.truth))
    assert list(made.extra) == ["user", "item"]


@pytest.mark.parametrize("name", ["holdout", "fold1", "ranking", "inner_holdout", "inner_fold0"])
@pytest.mark.parametrize("method", ["random", "time"])
def test_pairs_that_do_not_train_are_withheld_from_every_other_file(name, method):
    everything = pd.concat([RATINGS[["user", "item"]].astype(str), OTHERS])
    more = {"interactions": [everything]}
    if name == "ranking":
        more["rated_queries"] = everything
    made = split(name, more=more, method=method)
    assert pairs(made.extra) == pairs(OTHERS) | pairs(made.train)


def test_inner_splits_share_out_the_holdouts_training_rows():
    past = list(split(method="time").train.index)
    inner = split("inner_holdout", method="time")
    assert sorted([*inner.train.index, *inner.truth.index]) == past
    assert len(inner.truth) == 81
    folds = [split(f"inner_fold{number}", method="time", folds=3) for number in range(3)]
    assert sorted(pd.concat(fold.truth for fold in folds).index) == past
    assert all(sorted([*fold.train.index, *fold.truth.index]) == past for fold in folds)

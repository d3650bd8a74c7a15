"""The features stage."""

import numpy as np
import pandas as pd
import pytest

from blendrec.data.dataset import Dataset
from blendrec.reading.options import TableOptions
from blendrec.stages.features import encoding
from blendrec.stages.features.stage import Features, FeaturesParams
from blendrec.steps.reading import attributes
from blendrec.synthetic import synthetic_ratings

RATINGS = synthetic_ratings(600, 400, 6000).astype({"user": str, "item": str})
TRAIN = RATINGS[1200:]
ITEMS = pd.DataFrame({"item": np.arange(1, 421).astype(str)})
RNG = np.random.default_rng(0)


def described(table, train=TRAIN, **options):
    """The items' features, and the row of each id."""
    read = attributes("item", [table], TableOptions(**options), train)["folder"]
    data = Dataset.of(train, train[:0], tables={"item": read})
    return Features.build(FeaturesParams(), data).items, data.listed["item"].indices(table["item"])


def likeness(table):
    items, rows = described(table)
    exact = items.exact.matrix().toarray()[rows]
    return exact @ exact.T


@pytest.mark.parametrize(
    "cells",
    [
        ["Red", "red ", "Blue", "BLUE"],
        ["a|b", "b|a|a", "c", "c|z"],
        ["The Amélie story", "an amelie STORY", "the big sky", "big sky, the"],
        ["東京 物語", "物語 東京", "七人の侍", "侍の七人"],
        [1e9, 1e9, -5, -5],
    ],
)
def test_the_same_value_has_the_same_features(cells):
    table = ITEMS[:4].assign(title="", x=cells)
    np.testing.assert_allclose(likeness(table), np.kron(np.eye(2), np.ones((2, 2))), atol=1e-6)


def test_several_rows_are_one_list():
    tags = pd.DataFrame({"item": [*"1122234"], "tag": [*"abbaacc"], "title": ""})
    listed = ITEMS[:4].assign(tag=["a|b", "a|b", "c", "c"])
    np.testing.assert_allclose(likeness(tags)[np.ix_([0, 2, 5, 6], [0, 2, 5, 6])], likeness(listed))


def test_near_numbers_overlap_whatever_an_outlier_does():
    alike = likeness(ITEMS.assign(price=[*range(2, 421), 1e12]))
    assert alike[100, 105] > 0.9 and alike[100, 140] > 0.1 and alike[100, 300] == 0


def test_an_embedding_keeps_its_geometry():
    vectors = RNG.normal(size=(len(ITEMS), 6))
    centred = vectors - vectors.mean(axis=0)
    expected = centred @ centred.T / centred.var(axis=0, ddof=1).sum()
    np.testing.assert_allclose(likeness(ITEMS.assign(v=list(vectors))), expected, atol=1e-4)


def test_an_id_with_no_value_is_at_the_mean():
    items, rows = described(ITEMS.assign(size=np.where(ITEMS.index % 3, ITEMS.index, np.nan)))
    assert not items.directions[[*rows[::3], -1]].any() and items.directions[rows[1]].any()


def test_many_columns_share_a_few_groups():
    columns = {f"{x} size": RNG.normal(size=len(ITEMS)) for x in "abcdefghijkl"}
    columns |= {x: RNG.integers(2, size=len(ITEMS)) for x in ("new", "sale")}
    items, _ = described(ITEMS.assign(**columns, kind=RNG.choice([*"pq"], len(ITEMS))))
    assert sorted(items.names) == ["a size and 11 more", "flags", "kind"]


def test_a_long_column_is_encoded_in_blocks(monkeypatch):
    table = ITEMS.assign(
        about=[" ".join(RNG.choice(["red", "blue", "tall", "wide"], 6)) for _ in ITEMS.index]
    )
    whole = likeness(table)
    monkeypatch.setattr(encoding, "BLOCK", 100)
    np.testing.assert_allclose(likeness(table), whole, atol=0.1)  # The weights come from a sample.


SUMMARIES = {
    "mean": lambda own: own.mean(),
    "rounded, on another scale": lambda own: (20 * own.mean()).round(),
    "weighted": lambda own: (own.sum() + 3.5 * 2) / (own.size() + 2),
    "count": lambda own: own.size(),
}


@pytest.mark.parametrize("summary", SUMMARIES.values(), ids=SUMMARIES)
def test_a_summary_of_the_ratings_is_left_out_whatever_its_name(summary, caplog):
    table = summary(RATINGS.groupby("item")["rating"]).rename("x").reset_index()
    assert not described(table)[0].names
    assert "'x' is left out, as it summarises the ratings" in caplog.text
    assert described(table, features={"x": "number"})[0].names == ["x"]


@pytest.mark.parametrize("count", [2, 10, 100])
def test_a_fair_feature_stays_even_if_it_is_the_true_mean(count):
    quality = RNG.normal(size=len(ITEMS))
    train = ITEMS.loc[ITEMS.index.repeat(count)]
    users = np.concatenate([RNG.permutation(100)[:count] for _ in quality])
    ratings = quality[train.index] + RNG.normal(size=100)[users] + RNG.normal(size=len(users))
    train = train.assign(user=users.astype(str), rating=ratings)
    assert described(ITEMS.assign(x=quality), train)[0].names == ["x"]

"""The hints from times, features, factors and weak correlations, against dense NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from blendrec.data.dataset import Dataset
from blendrec.kernels.sparse import Rows
from blendrec.models.bfm import kinship, track
from blendrec.models.bfm.closeness import Closeness
from blendrec.models.bfm.habits import Habits
from blendrec.models.bfm.lookalikes import lookalike_hints
from blendrec.models.bfm.looks import Regression
from blendrec.models.bfm.period import Period
from blendrec.models.bfm.residuals import Pulls, Residuals
from blendrec.models.bfm.sittings import Sittings
from blendrec.ratings import Pairs
from blendrec.stages.features.stage import Described
from blendrec.stages.pattern import Pattern, PatternParams
from blendrec.synthetic import synthetic_ratings

RNG = np.random.default_rng(0)
FRAME = synthetic_ratings(300, 30, 4000).assign(timestamp=RNG.integers(10**5, size=4000))
DATA = Dataset.of(FRAME[:3000], FRAME[3000:])
TRAIN = DATA.train.take(DATA.train.user_order()[1])
FOUND = Residuals(
    TRAIN, *RNG.normal(size=(2, 3000)).astype("f4"), RNG.uniform(1, 2, 3000).astype("f4")
)
PAIRS = DATA.pairs(FRAME[2500:])
PULLS, PRECISIONS = (TRAIN.by_user.matrix(x / FOUND.variances).toarray() for x in (FOUND.errors, 1))
FACTORS = RNG.normal(size=(TRAIN.n_items, 5)).astype("f4")
UNIT = FACTORS / np.linalg.norm(FACTORS, axis=1, keepdims=True)


def shrunk_means(weights, sizes):
    means = PULLS @ weights / (PRECISIONS @ sizes + 2 * np.mean(1 / FOUND.variances))
    return means[PAIRS.users, PAIRS.items]


def test_closeness():
    weights = ((1 + UNIT @ UNIT.T) / 2) ** 8
    found = Closeness.fit(FACTORS).hint(PAIRS.users, PAIRS.items, Pulls.of(FOUND))
    np.testing.assert_allclose(found, shrunk_means(weights, weights), atol=1e-5)


def test_lookalikes():
    table = RNG.normal(size=(TRAIN.n_items, 9)) * (RNG.random((TRAIN.n_items, 9)) < 0.3)
    own = sparse.csr_array(table.astype("f4"))
    exact = Rows(own.indptr.astype(np.int64), own.indices, own.data, 9)
    items = replace(
        Described.blank(1), names=[*"abc"], exact=exact, exact_bounds=np.array([0, 2, 3, 9])
    )
    found = lookalike_hints(PAIRS, items, Pulls.of(FOUND))
    for hint, part in zip(found.values(), np.hsplit(table, [2, 3]), strict=True):
        expected = shrunk_means(part @ part.T, np.abs(part) @ np.abs(part).T)
        np.testing.assert_allclose(hint, expected, atol=1e-5)


def test_habits():
    found, own = Habits.fit(FOUND).hints(PAIRS), PAIRS.users[:, None] == TRAIN.users
    top = (TRAIN.values == 5) - np.mean(TRAIN.values == 5)
    np.testing.assert_allclose(found["hint_top"], own @ top / (own.sum(1) + 3), atol=1e-6)
    np.testing.assert_allclose(found["hint_user"], own @ FOUND.errors / (own.sum(1) + 3), atol=1e-5)


def test_kinship(monkeypatch):
    monkeypatch.setattr(kinship, "FEWEST_USERS", 1)
    monkeypatch.setattr(kinship, "BLOCK", 64)
    pattern = Pattern.build(PatternParams(epochs=1), DATA.known)
    found = kinship.Kinship.fit(FOUND, FACTORS, pattern).hints(PAIRS)
    seen, pulls = DATA.known.by_user.matrix().toarray()[:, :-1].astype(float), PULLS[:, :-1]
    values, vectors = np.linalg.eigh(np.corrcoef(seen.T))

    def kernel(spectrum):
        table = (vectors * spectrum) @ vectors.T
        return table / np.sqrt(np.outer(np.diag(table), np.diag(table)))

    def peers(floor):
        rows = (seen - seen.mean(0)) / seen.std(0) @ (vectors / np.sqrt(values.clip(floor)))
        rows /= np.sqrt(seen.sum(1, keepdims=True) + 10)
        return rows @ rows.T @ pulls

    liked = kernel(values.clip(0, 5) ** 2) * (UNIT @ UNIT.T)[:-1, :-1]
    expected = pulls @ kernel(values.clip(0, 2)), pulls @ liked, peers(1), peers(3)
    for hint, table in zip(found.values(), expected, strict=True):
        np.testing.assert_allclose(hint, table[PAIRS.users, PAIRS.items], atol=2e-3)


@pytest.mark.parametrize("how", ["dated", "as now", "now"])
def test_sittings(how):
    period, predictions = Period.of(TRAIN), RNG.normal(size=len(PAIRS)).astype("f4")
    pairs = replace(PAIRS, as_now=how == "as now").take(
        (PAIRS.times <= period.end) & (TRAIN.item_counts[PAIRS.items] <= track.REACH)
    )
    times, predictions = pairs.times, predictions[: len(pairs)]
    if how == "now":
        pairs, times = replace(pairs, times=None), np.full(len(pairs), period.end + period.gap)
    found = Sittings.fit(FOUND).hints(pairs, predictions, period)
    earlier = times[:, None] - TRAIN.times
    visible = (earlier >= period.gap - 1e-6) | (how == "dated")

    def weights(side, scale):
        own = getattr(pairs, side)[:, None] == getattr(TRAIN, side)
        return own * visible / (1 + (earlier / scale) ** 2)

    near = weights("users", period.span / 10)
    expected = {
        "mood_long": near @ FOUND.errors / (near.sum(1) + 1.5),
        "company_long": (near @ FOUND.fitted - near.sum(1) * predictions) / (near.sum(1) + 1.5),
    }
    near = weights("items", period.span / 100)
    expected["trend_short"] = near @ FOUND.errors / (near.sum(1) + 10)
    near, ratings = weights("users", 600) * (how == "dated") + 1e-30, FOUND.fitted + FOUND.errors
    mean, square = (near @ ratings**power / near.sum(1) for power in (1, 2))
    share = near.sum(1) / (near.sum(1) + 1.5)
    expected["streak_hour"] = share * (mean - predictions) / (square - mean**2 + 0.2)
    for name, column in expected.items():
        np.testing.assert_allclose(found[f"hint_{name}"], column, atol=2e-4, err_msg=name)


def test_a_long_history_is_cut_to_the_nearest_ratings():
    """Of 1,000 ratings at the times 0 to 999, a query at 499.5 reads those from 400 to 599."""
    times = np.arange(1000.0)[::-1]
    own = track.Track.of(np.zeros(1000, int), 1, times, times)
    moments = Period(999, 999).moments(Pairs(*np.zeros((2, 1), int), times=np.array([499.5])))
    np.testing.assert_allclose(own.near_sums([0], moments, np.array([1e9])).ravel(), [200, 99_900])
    np.testing.assert_allclose(
        own.places([0, 0], np.array([-1.0, 750])), [-1000 / 1001, 501 / 1001]
    )


def test_the_regression_on_features_finds_a_signal_and_no_noise():
    rng = np.random.default_rng(1)
    features, weights = rng.normal(size=(4000, 20)), rng.dirichlet(np.ones(4000))
    noise = rng.normal(size=(4000, 1))
    found = Regression.fit(features, 3 + features[:, :1] + noise, weights)
    np.testing.assert_allclose([*found.intercept, *found.slopes[:2, 0]], [3, 1, 0], atol=0.1)
    assert found.explained == pytest.approx(0.5, abs=0.05)
    assert Regression.fit(features, noise, weights).explained < 0.01

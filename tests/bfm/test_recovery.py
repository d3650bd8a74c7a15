"""The sampler recovers planted parameters, and its averages stand in for its samples."""

from types import SimpleNamespace

import numpy as np
import pytest

from blendrec.errors import BlendrecError
from blendrec.evaluation import metrics
from blendrec.models.base import Context, Pairs
from blendrec.models.bfm import BFM, BFMParams
from blendrec.models.bfm.average import Average
from blendrec.models.bfm.model import start_chain
from blendrec.ratings import Ratings

USERS, ITEMS = 400, 250
CUTS = np.array([-1.6, -0.9, -0.1, 0.3, 1.4])


@pytest.fixture(scope="module")
def truth():
    rng = np.random.default_rng(0)
    users, items = (index.ravel().astype("i4") for index in np.indices((USERS, ITEMS)))
    p, q = 0.6 * rng.standard_normal((USERS, 3)), 0.6 * rng.standard_normal((ITEMS, 3))
    biases = 0.5 * rng.standard_normal(USERS)[users] + 0.4 * rng.standard_normal(ITEMS)[items]
    return SimpleNamespace(
        users=users,
        items=items,
        mean=(p @ q.T).ravel() + biases,
        noise=rng.standard_normal(len(users)),
        seen=rng.uniform(size=len(users)) < 0.6,
        personal=rng.standard_normal(USERS),
    )


def fit(truth, values, context=None, **settings):
    train = Ratings(truth.users, truth.items, values.astype("f4"), USERS, ITEMS).take(truth.seen)
    return BFM.fit(BFMParams(rank=8, **settings), train, context or Context())


def unseen(truth, pattern=None):
    return Pairs(truth.users[~truth.seen], truth.items[~truth.seen], stages={"pattern": pattern})


def test_gaussian_recovers_means_and_noise(truth):
    values = 50 + 10 * (truth.mean + 0.5 * truth.noise)
    model = fit(truth, values)
    assert model.scale.spread * model.noise_precision**-0.5 == pytest.approx(5, rel=0.02)
    columns = model.describe(unseen(truth))
    assert metrics.rmse(columns["prediction"] - 50 - 10 * truth.mean[~truth.seen]) < 1.2
    errors = columns["prediction"] - values[~truth.seen]
    assert metrics.coverage(errors, columns["std"]) == pytest.approx(0.9, abs=0.01)


def test_probit_recovers_cutpoints_and_is_calibrated(truth):
    values = 0.5 * np.searchsorted(CUTS, truth.mean + 0.7 * truth.noise)
    model = fit(truth, values, likelihood="probit")
    gaps = np.diff(model.cuts[0, 1:-1]) * model.noise_precision**0.5
    np.testing.assert_allclose(gaps, np.diff(CUTS) / 0.7, rtol=0.05)
    columns = model.describe(unseen(truth))
    chances = np.array([columns[f"p_{level:g}"] for level in 0.5 * np.arange(6)])
    np.testing.assert_allclose(chances.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_allclose(0.5 * np.arange(6) @ chances, columns["prediction"], atol=1e-5)
    assert metrics.calibration_error(columns, values[~truth.seen]) < 0.005


def test_recovers_each_users_noise_scale(truth):
    spreads = 0.5 * np.exp(0.4 * truth.personal)
    model = fit(truth, truth.mean + spreads[truth.users] * truth.noise, noise_scales=True)
    slope = np.polyfit(np.log(spreads), -model.users.terms[:, -1] / 2, 1)[0]
    assert slope == pytest.approx(1, abs=0.07)


def test_recovers_each_users_cutpoints(truth):
    top = 0.8 * np.exp(0.5 * truth.personal)
    latent = truth.mean + 0.7 * truth.noise
    values = 1.0 * (latent > -0.8) + (latent > 0) + (latent > top[truth.users])
    model = fit(truth, values, user_cutpoints=True)
    assert np.corrcoef(np.log(model.cuts[:, 3] - model.cuts[:, 2]), np.log(top))[0, 1] > 0.9


def test_recovers_slopes_of_a_pair_feature(truth):
    table = np.random.default_rng(1).standard_normal((USERS, ITEMS), "f4")
    pattern = SimpleNamespace(pair_features=lambda pairs: table[None, pairs.users, pairs.items])
    slopes = 0.3 + 0.2 * truth.personal
    values = truth.mean + slopes[truth.users] * table.ravel() + 0.5 * truth.noise
    model = fit(truth, values, Context(stages={"pattern": pattern}), pair_features=True)
    found = model.scale.spread * (model.users.terms[:, 1] + model.items.terms[:, 1].mean())
    assert metrics.rmse(found - slopes) < 0.05


def test_pattern_priors_predict_users_without_ratings(truth):
    features = truth.personal[:, None].astype("f4")
    pattern = SimpleNamespace(user_features=features, item_features=np.zeros((ITEMS, 0), "f4"))
    pattern.user_sizes, pattern.item_sizes = np.bincount(truth.users), np.bincount(truth.items)
    values = (truth.personal[truth.users] + 0.5 * truth.noise).astype("f4")
    train = Ratings(truth.users, truth.items, values, USERS, ITEMS).take(truth.users >= 100)
    params = BFMParams(rank=2, iterations=60, pattern_priors=True)
    model = BFM.fit(params, train, Context(stages={"pattern": pattern}))
    placed = np.flatnonzero(~model.strangers.users[:100])
    scores = model.score(Pairs(placed, 0 * placed))
    assert len(placed) > 90 and metrics.rmse(scores - truth.personal[placed]) < 0.1


def test_window_averages_match_the_mean_over_samples(truth):
    values = (truth.mean + truth.noise).astype("f4")
    train = Ratings(truth.users, truth.items, values, USERS, ITEMS).take(truth.seen)
    chain, *_ = start_chain(BFMParams(rank=6, power=1), train, Context())
    for _ in range(40):
        chain.sweep()
    average, samples = Average(chain, 200), []
    for _ in range(200):
        chain.sweep()
        average.add()
        p, q = chain.users.values, chain.items.values
        samples.append(p[:, :6] @ q[:, :6].T + p[:, 6:7] + q[:, 6])
    users, items = average.posteriors()
    mean = users.factors @ items.factors.T + users.terms + items.terms.T
    assert metrics.rmse(mean - np.mean(samples, axis=0)) < 0.15 * np.std(samples, axis=0).mean()
    variance = users.variance.mean() + items.variance.mean()
    assert variance == pytest.approx(np.var(samples, axis=0).mean(), rel=0.3)


@pytest.mark.parametrize(("count", "levels"), [(1, 0), (2, 2), (12, 12), (13, 0)])
def test_auto_is_probit_only_for_a_few_levels(count, levels):
    index = np.arange(count, dtype="i4")
    assert (
        len(BFMParams().levels(Ratings(index, index, index.astype("f4"), count, count))) == levels
    )


def test_probit_refuses_continuous_ratings(truth):
    with pytest.raises(BlendrecError, match="up to 128 distinct"):
        fit(truth, truth.mean, likelihood="probit")


def test_spare_factors_do_not_fit_uneven_noise(truth):
    rng = np.random.default_rng(2)
    spreads = np.exp(0.4 * truth.personal)[truth.users] * rng.lognormal(0, 0.4, ITEMS)[truth.items]
    values = (truth.mean + spreads * truth.noise).astype("f4")
    train = Ratings(truth.users, truth.items, values, USERS, ITEMS).take(truth.seen)
    errors = [
        BFM.fit(BFMParams(rank=30, power=power), train, Context()).score(unseen(truth))
        - truth.mean[~truth.seen]
        for power in ("auto", 1)
    ]
    assert metrics.rmse(errors[0]) < metrics.rmse(errors[1])

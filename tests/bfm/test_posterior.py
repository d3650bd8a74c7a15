"""On a tiny problem, the posterior against plain Metropolis on the written-out density."""

from itertools import product

import numpy as np
import pytest
from scipy.special import log_ndtr, logsumexp, ndtr

from blendrec.models.bfm import chain as chain_module
from blendrec.models.bfm import prior
from blendrec.models.bfm.chain import Chain
from blendrec.models.bfm.inputs import Scale, observe
from blendrec.models.bfm.sweep import Layout
from blendrec.ratings import Ratings

USERS, ITEMS, SHAPE, RATE = 6, 5, 4.0, 2.0
RNG = np.random.default_rng(3)
WHO, WHAT = (index.ravel() for index in np.indices((USERS, ITEMS)))
SEEN = RNG.permutation(USERS * ITEMS)[:23]
LEVELS = (RNG.integers(2, size=USERS)[WHO] + RNG.integers(3, size=len(WHO)))[SEEN].astype("f4")
PAIR = RNG.standard_normal(len(WHO)).astype("f4")
FEATURES = RNG.standard_normal((2, USERS, 1)).astype("f4")


def means(users, items, layout):
    """For every pair; leading axes are chains."""
    u, i, k = users[..., WHO, :], items[..., WHAT, :], layout.rank
    slopes = (u[..., k + 1] + i[..., k + 1]) * PAIR if layout.slopes else 0
    return (u[..., :k] * i[..., :k]).sum(-1) + u[..., k] + i[..., k] + slopes


def log_precisions(users, items, layout):
    column = layout.linear
    return (
        users[..., WHO, column] + items[..., WHAT, column] if layout.noise else np.zeros(len(WHO))
    )


def column_prior(basis):
    """With the coefficients and λ integrated out: a mixture of multivariate t densities."""
    count, u = len(basis.columns), basis.columns.astype("f8")
    choices = product([[count * prior.MEAN_VARIANCE]], *basis.profiles)
    profiles = np.array([np.concatenate(choice) for choice in choices])
    covariances = np.eye(count) + np.einsum("aj,gj,bj->gab", u, profiles, u)
    inverses = np.linalg.inv(covariances).reshape(-1, count**2).T
    volumes = np.linalg.slogdet(covariances)[1] / 2

    def density(x):
        squares = (x[:, :, None] * x[:, None, :]).reshape(len(x), -1) @ inverses
        return logsumexp(-volumes - (SHAPE + count / 2) * np.log(RATE + squares / 2), axis=1)

    return density


def log_likelihood(users, items, shared, layout, start):
    mean = means(users, items, layout)[:, SEEN]
    root = np.exp(log_precisions(users, items, layout)[..., SEEN] / 2)
    if not len(start.cuts):  # shared[0] is log α, whose prior is Gamma(½, 0.005).
        root = root * np.exp(shared[:, :1, 0] / 2)
        fit = (np.log(root) - (root * (LEVELS - 1.5 - mean)) ** 2 / 2).sum(1)
        return fit + shared[:, 0, 0] / 2 - 0.005 * np.exp(shared[:, 0, 0])
    log_gaps = (
        users[:, WHO[SEEN], -2:] if layout.gaps else shared[:, None, :, 0] + 0 * mean[..., None]
    )
    cuts = np.concatenate([0 * log_gaps[..., :1], np.exp(log_gaps).cumsum(-1)], axis=-1)
    cuts -= cuts[..., [start.anchor - 1]]
    cuts = np.pad(cuts, [(0, 0), (0, 0), (1, 1)], constant_values=(-1e3, 1e3))
    low, high = ((cuts[:, range(len(SEEN)), LEVELS.astype(int) + s] - mean) * root for s in (0, 1))
    fit = np.where(high > 50, log_ndtr(-low), np.log((ndtr(high) - ndtr(low)).clip(1e-300))).sum(1)
    return fit - ((shared[..., 0] - start.log_gaps) ** 2).sum(1) / 2


def summaries(users, items, gaps, layout):
    """Bounded functions of the parameters, whose means a short chain can estimate."""
    mean = np.tanh(means(users, items, layout))
    noise = np.tanh(log_precisions(users, items, layout)) + 0 * mean
    return np.concatenate([mean, mean**2, noise, np.tanh(gaps)], axis=-1)


def metropolis(start, bases, layout, chains=250, sweeps=130):
    rng = np.random.default_rng(0)
    widths = layout.width, layout.width - layout.gaps
    shapes = (USERS, widths[0]), (ITEMS, widths[1]), (2 if len(start.cuts) else 1, 1)
    state = [0.3 * rng.standard_normal((chains, *shape)) for shape in shapes]
    priors = [*(column_prior(basis) for basis in bases), lambda x: 0]
    current, kept = log_likelihood(*state, layout, start), []
    for sweep in range(sweeps):
        for values, density in zip(state, priors, strict=True):
            for row, column in np.ndindex(values.shape[1:]):
                before, old = values[:, row, column].copy(), density(values[:, :, column])
                values[:, row, column] += 0.9 * rng.standard_normal(chains)
                proposed = log_likelihood(*state, layout, start)
                gain = proposed - current + density(values[:, :, column]) - old
                accepted = np.log(rng.uniform(size=chains)) < gain
                values[~accepted, row, column] = before[~accepted]
                current = np.where(accepted, proposed, current)
        if sweep >= 60:
            gaps = state[0][..., -2:].reshape(chains, -1) if layout.gaps else state[2][..., 0]
            kept.append(summaries(*state[:2], gaps, layout).mean(0))
    return np.mean(kept, axis=0)


def gibbs(chain, layout, sweeps=30_000):
    kept = []
    for _ in range(sweeps):
        chain.sweep()
        gaps = np.diff(chain.cuts[:, 1:-1]).ravel() if len(chain.cuts) else [chain.noise_precision]
        kept.append((chain.users.values.copy(), chain.items.values.copy(), np.log(gaps)))
    return summaries(*map(np.array, zip(*kept[200:], strict=True)), layout).mean(0)


@pytest.mark.parametrize(
    ("levels", "layout"),
    [(0, Layout(2, 0, 0, 0)), (4, Layout(1, 0, 0, 0)), (4, Layout(1, 1, 1, 2))],
    ids=["gaussian", "probit", "every extension"],
)
def test_posterior_matches_plain_metropolis(levels, layout, monkeypatch):
    # Tighter hyperpriors, so that both samplers cover the posterior in seconds.
    monkeypatch.setattr(chain_module, "RATES", (RATE,) * 5)
    monkeypatch.setattr(prior, "SHAPE", SHAPE)
    monkeypatch.setattr(prior, "MEAN_VARIANCE", 0.5)
    monkeypatch.setattr(prior, "STRENGTHS", (0.1, 1.0))
    monkeypatch.setattr(prior, "POWERS", (2.0,))
    ratings = Ratings(WHO[SEEN].astype("i4"), WHAT[SEEN].astype("i4"), LEVELS, USERS, ITEMS)
    scale, features = Scale(1.5, 1.0, np.arange(levels, dtype="f4")), PAIR[None, SEEN]
    data = [observe(ratings, scale, features[: layout.slopes], side) for side in (True, False)]
    groups = FEATURES[: 1 if layout.gaps else 2]  # With gaps, two would need a longer chain.
    bases = prior.Basis.of(*groups), prior.Basis.of(np.zeros((ITEMS, 0), "f4"))
    chain = Chain(data, bases, layout, levels, burn_in=0, seed=0)

    errors = metropolis(chain, bases, layout) - gibbs(chain, layout)
    assert np.abs(errors).max() < 0.06
    assert np.sqrt(np.mean(errors**2)) < 0.02

"""Each ranker against its definition, in dense NumPy."""

import numpy as np
import pytest

from blendrec.data.histories import RECENT, Histories, is_only_order
from blendrec.kernels.shortlists import Barred, first_open
from blendrec.kernels.sparse import Rows
from blendrec.rankers import RANKERS, ials
from blendrec.rankers.shared.sequences import both_ways, steps

RNG = np.random.default_rng(0)
X = 1.0 * (RNG.random((60, 30)) < np.linspace(0.7, 0.1, 30))
USERS, ITEMS = X.nonzero()
TIMES = 1e9 + RNG.integers(40, size=len(USERS))
PLAIN, TIMED = Histories.of(USERS, ITEMS, X.shape), Histories.of(USERS, ITEMS, X.shape, TIMES)
BY_USER, BY_ITEM = X.sum(1, keepdims=True), X.sum(0)
OFF = 1 - np.eye(30)


def fit(family, train=PLAIN, features=None, **settings):
    kind = RANKERS[family].load()
    return kind.fit(kind.Params(**settings), train, features)


def scores(ranker, asked=PLAIN):
    every = first_open(np.arange(asked.n_items), Barred(Rows.empty(len(asked), asked.n_items)), 99)
    return ranker.score(asked, every).reshape(len(asked), -1)


def dense(rows):
    return rows.matrix().toarray()


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_events_of_one_moment_tie_and_those_without_a_time_are_oldest():
    times = 1e9 + np.array([3, 1, 3, np.nan, 2, 0])
    found = Histories.of(np.array([0, 0, 0, 0, 1, 1]), np.array([2, 1, 1, 0, 1, 2]), (3, 3), times)
    assert found.events.columns.tolist() == [1, 2, 1, 0, 1, 2]
    assert found.lags.tolist() == [0, 0, 2, 3, 0, 1]
    assert found.is_latest.tolist() == [True, True, False, True, True, True]
    close(found.ages, np.array([0, 0, 3, 5, 2, 4]) / 5)
    close(dense(found.faded(1)), np.array([[0.25, 1, 1], [0, 1, 0.5], [0, 0, 0]]))


def test_positions_are_told_from_a_shared_clock():
    users = np.repeat(np.arange(5), 3)
    assert is_only_order(users, np.tile([1.0, 2, 3], 5))
    assert not is_only_order(users, np.arange(15.0))
    assert not is_only_order(users, np.tile([1e9, 2e9, 3e9], 5))


def test_ease():
    inverse = np.linalg.inv(X.T @ X + 9 * np.eye(30))
    plain = {"ridge": 9, "user_power": 0, "item_power": 0}
    close(scores(fit("ease", **plain)), X @ (-inverse / inverse.diagonal() * OFF) / BY_USER**0.5)


def test_ease_scales_users_and_items():
    rows = X * BY_USER**-0.25
    rows *= (X.sum() / np.square(rows).sum()) ** 0.5
    penalties = 9 * BY_ITEM**0.4 / (BY_ITEM**0.4)[ITEMS].mean()
    inverse = np.linalg.inv(rows.T @ rows + np.diag(penalties))
    close(dense(fit("ease", ridge=9).links), -inverse / inverse.diagonal() * OFF)


def test_ease_beyond_its_head():
    links = dense(fit("ease", ridge=9, user_power=0, item_power=0, head=8).links)
    order, gram = np.argsort(-BY_ITEM, kind="stable"), X.T @ X
    head, tail = order[:8], order[8:]
    close(links[tail], (gram * OFF / (BY_ITEM[:, None] + 9))[tail])
    solved = np.linalg.solve(gram[np.ix_(head, head)] + 9 * np.eye(8), gram[np.ix_(head, tail)])
    close(links[np.ix_(head, tail)], solved)


def test_the_walk_keeps_its_strongest_links():
    links = (X * BY_ITEM**-0.6).T @ (X * BY_USER**-0.6 * BY_ITEM**-0.25) * OFF
    close(dense(fit("walk").links), links)
    close(
        np.sort(dense(fit("walk", links=4).links))[:, -5:], np.sort(links)[:, -5:] * [0, 1, 1, 1, 1]
    )


def test_the_nearest_users_vote():
    shared = X * BY_USER**-0.5 * BY_ITEM**-0.25
    likeness = shared @ shared.T
    likeness *= likeness >= np.sort(likeness)[:, [-7]] - 1e-6
    is_untied = np.count_nonzero(likeness, axis=1) == 7
    assert is_untied.mean() > 0.9
    found, expected = scores(fit("neighbours", neighbours=7)), likeness @ (X * BY_USER**-0.25)
    close(found[is_untied], expected[is_untied])


def test_neighbours_are_found_through_the_least_busy_fans():
    fans = fit("neighbours", fans=3).fans
    least = np.sort(np.where(X, BY_USER, np.inf), axis=0)[:3].T
    close(BY_USER[fans.columns].reshape(30, 3), least)


def test_the_graph_filter():
    normal = X / (BY_USER * BY_ITEM) ** 0.5
    top = np.linalg.svd(normal)[2][:4].T
    middle = normal.T @ normal * OFF + 0.3 * top @ top.T
    expected = (X * BY_ITEM**-0.4) @ middle * BY_ITEM**0.4 / BY_USER**0.5
    np.testing.assert_allclose(scores(fit("graph", rank=4)), expected, atol=2e-3)


def test_implicit_als_reaches_the_loss_of_exact_solves(monkeypatch):
    monkeypatch.setattr(ials, "SERVE_STEPS", 20)
    weights, rng = 1 + 4 * X, np.random.default_rng(1)

    def solved(weights, wanted, others):
        grams = np.einsum("ui,ik,il->ukl", weights, others, others) + 2 * np.eye(3)
        return np.linalg.solve(grams, ((weights * wanted) @ others)[..., None])[..., 0]

    items = rng.normal(size=(30, 3))
    for _ in range(60):
        items = solved(weights.T, X.T, users := solved(weights, X, items))
    found = scores(fit("ials", rank=3, alpha=4, regularisation=2, iterations=60))
    errors = [(weights * (own - X) ** 2).sum() for own in (found, users @ items.T)]
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


def plain_steps():
    before, at = [], []
    for user in range(len(X)):
        times, items = TIMES[user == USERS], ITEMS[user == USERS]
        for moment in np.unique(times)[1:]:
            lags = ((times > times[:, None]) & (times < moment)).sum(1)
            past = np.bincount(items, (times < moment) * (lags < RECENT) * (1.0 + lags) ** -0.9, 30)
            now = np.bincount(items, times == moment, 30)
            scale = (now.sum() * past.sum()) ** -0.25
            before.append(scale * past), at.append(scale * now)
    before, at = np.array(before), np.array(at)
    return np.vstack([before, 0.3**0.5 * at]), np.vstack([at, 0.3**0.5 * before])


def test_next_item_is_a_ridge_regression_on_the_faded_past():
    sources, targets = plain_steps()
    assert BY_USER.max() > RECENT + 1
    found = [dense(own) for own in both_ways(*steps(TIMED, 0.9), 0.3)]
    close(found[0].T @ found[1], sources.T @ targets)
    expected = np.linalg.solve(
        sources.T @ sources + np.diag(50 + 0.3 * BY_ITEM), sources.T @ targets
    )
    close(dense(fit("next_item", TIMED).links), expected * OFF)


def test_transitions():
    sources, targets = plain_steps()
    counts = sources.T @ targets * BY_ITEM**-0.15 * OFF
    totals = 1 + counts.sum(1, keepdims=True)
    once = counts / totals
    close(dense(fit("transitions", TIMED).links), (once + 2 * once @ once) * OFF * totals**0.3)


def test_trending_and_own_purchases_decay_by_the_share_of_later_events():
    decayed = np.zeros_like(X)
    decayed[USERS, ITEMS] = 2 ** -((TIMES[:, None] < TIMES).mean(1) / 0.2)
    close(scores(fit("own", TIMED, half_life=0.2), TIMED), decayed)
    close(scores(fit("trending", TIMED, half_life=0.2), TIMED)[0], decayed.sum(0) / decayed.sum())
    close(scores(fit("trending"))[0], BY_ITEM / X.sum())


def test_own_purchases_are_counted_by_visits_too():
    users, items = np.array([0, 0, 0, 0, 1]), np.array([0, 1, 0, 2, 0])
    train = Histories.of(users, items, (3, 3), 1e9 + np.array([9, 9, 5, 1, 7]))
    every = first_open(np.arange(3), Barred(Rows.empty(3, 3)), 3)
    hints = fit("own", train, half_life=1e9).hints(train, every)
    close(hints["last_visits"], [1.75, 1, 0.75**2, 1, 0, 0, 0, 0, 0])
    close(hints["per_visit"], [2 / 4, 1 / 4, 1 / 4, 1 / 2, 0, 0, 0, 0, 0])
    close(hints["repeat_rate"][:3], [5 / 4, 1, 1])


def test_content_is_the_mean_cosine():
    traits = RNG.random((30, 4)).astype(np.float32)
    features = Rows(4 * np.arange(31), np.tile(np.arange(4, dtype="i4"), 30), traits.ravel(), 4)
    unit = traits / np.linalg.norm(traits, axis=1, keepdims=True)
    close(
        scores(fit("content", features=features)),
        X @ unit @ unit.T / BY_USER * (1 + BY_ITEM) ** 0.1,
    )

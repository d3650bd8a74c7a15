"""The pattern stage and the residual corrections, against dense NumPy."""

import numpy as np
import pytest

from blendrec.data.dataset import Dataset
from blendrec.kernels.linalg import centred_directions
from blendrec.kernels.sparse import restricted
from blendrec.models.bfm.neighbours import EFFECT_VARIANCE, SHARPNESS, Neighbours
from blendrec.models.bfm.residuals import Residuals
from blendrec.ratings import KnownPairs, Pairs, Ratings
from blendrec.stages.pattern import Pattern, PatternParams
from blendrec.stages.pattern.ease import Ease
from blendrec.synthetic import synthetic_ratings


@pytest.fixture(scope="module")
def data():
    frame = synthetic_ratings(600, 80, 9000)
    return Dataset.of(frame.iloc[:6000], frame.iloc[6000:], includes_queries=True)


@pytest.fixture(scope="module")
def pattern(data):
    return Pattern.build(PatternParams(head=70), data.known)


def every_pair(shape):
    return [index.ravel().astype("i4") for index in np.indices(shape)]


def test_ease_scores_equal_a_refit_without_the_user(data):
    rows = data.known.by_user
    ease = Ease.fit(rows, 50, ridge=20)
    inside, dense = restricted(rows, ease.places), rows.matrix().toarray()[:, ease.head]
    for user, wanted in (0, ease.head), (17, ease.head[[3, 40]]):  # Both routes of the kernel.
        others = np.delete(dense, user, axis=0).astype("f8")
        inverse = np.linalg.inv(others.T @ others + 20 * np.eye(50))
        expected = dense[user] @ (np.eye(50) - inverse / np.diag(inverse))
        _, *grouped = ease.grouped(np.full(len(wanted), user), wanted)
        found = ease.scores(inside, ease.leverages(inside), *grouped)
        np.testing.assert_allclose(found, expected[ease.places[wanted]], atol=1e-4)


def test_directions_span_the_leading_singular_vectors(data):
    matrix = data.known.by_user.matrix()
    centred = matrix.toarray() - matrix.mean(axis=0)
    captured = np.linalg.norm(centred @ centred_directions(data.known.by_user, 8, passes=6), axis=0)
    np.testing.assert_allclose(captured, np.linalg.svd(centred)[1][:8], rtol=0.02)


def test_logistic_model_beats_popularity_on_pairs_it_never_saw(data):
    train = data.train
    blind = KnownPairs(train.users, train.items, np.ones_like(train.values), *train.shape[:2])
    own = Pattern.build(PatternParams(), blind)
    users, items = every_pair((train.n_users - 1, train.n_items - 1))
    open_to = blind.by_user.matrix().toarray()[users, items] == 0
    later = data.known.by_user.matrix().toarray()[users, items][open_to] > 0

    def hits(scores):
        return later[np.argsort(-scores[open_to])[: later.sum()]].mean()

    popularity = (1 + blind.by_user.counts[users]) * blind.by_item.counts[items]
    assert hits(own.logistic.logits(own.codes, users, items)) > hits(popularity)
    assert (
        len(own.pair_features(Pairs(users, items))) == 1
    )  # The others would favour training pairs.


def test_pair_features_are_standardised_and_zero_outside_the_head(data, pattern):
    features = pattern.pair_features(data.known.pairs())
    outside = pattern.ease.places[data.known.items] < 0
    assert outside.any() and not features[[0, 2]][:, outside].any()
    np.testing.assert_allclose(features[[0, 2]][:, ~outside].std(axis=1), 1, atol=0.01)


def test_folding_in_a_known_user_gives_their_features(data, pattern):
    own = data.known.take(data.known.users == 5)
    row = Ratings(0 * own.users, own.items, own.values, 1, own.n_items)
    np.testing.assert_allclose(
        pattern.fold_in(row).user_features[0], pattern.user_features[5], atol=1e-4
    )


def test_hints_match_their_formulas(data, pattern):
    rows, head, partners = data.train.by_user, pattern.ease.head, pattern.partners
    variances = np.random.default_rng(0).uniform(0.5, 2, len(rows.values)).astype("f4")
    pull, mass = (rows.matrix(x / variances).toarray()[:, head] for x in (rows.values, 1))
    seen = data.known.by_user.matrix().toarray()[:, head]
    strength = np.zeros((len(head), len(head)))
    np.put_along_axis(strength, partners.places, partners.strengths, axis=1)
    evidence = mass @ strength.T**SHARPNESS
    liked = pull @ strength.T**SHARPNESS / (evidence + evidence[mass > 0].mean())
    share = mass.T @ seen / mass.sum(0)[:, None]
    score, prior = pull.T @ seen - share * pull.sum(0)[:, None], EFFECT_VARIANCE * strength
    effects = prior * score / (1 + prior * mass.sum(0)[:, None] * share * (1 - share))

    users, places = every_pair(pull.shape)
    ordered = data.train.take(data.train.user_order()[1])
    found = Residuals(ordered, 0 * variances, rows.values, variances)
    hints = Neighbours.fit(found, pattern).hints(users, head[places], pattern)
    np.testing.assert_allclose(hints["hint_liked"], liked.ravel(), atol=1e-4)
    expected = seen @ effects.T - (share * effects).sum(1)
    np.testing.assert_allclose(hints["hint_seen"], expected.ravel(), atol=1e-4)

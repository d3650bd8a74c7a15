from itertools import combinations

import numpy as np
import pytest
from small_ratings import SCALES, all_scores, as_ratings, small_matrix

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.models.base import Context
from blendrec.models.scsr import SCSR, SCSRParams, model
from blendrec.models.scsr.reinforce import sample
from blendrec.runtime.cost import Shape
from blendrec.runtime.memory import require_memory
from blendrec.stages.similarity.stage import Similarity


def brute_force(scaled, own, other, alpha):
    """Line 7 of Algorithm 1, over the ratings that `scaled` holds."""
    new = own.copy()
    for a, b in combinations(range(len(own)), 2):
        p, q = np.flatnonzero(~np.isnan(scaled[a])), np.flatnonzero(~np.isnan(scaled[b]))
        w = 1 - 2 * np.abs(scaled[a, p, None] - scaled[b, q])
        if np.abs(w).sum() > 1e-4:
            target = (w * other[np.ix_(p, q)]).sum() / np.abs(w).sum()
            new[a, b] = new[b, a] = (1 - alpha) * own[a, b] + alpha * target
    return new


def starts(params, matrix):
    built = (Similarity.build(asked, as_ratings(matrix)) for asked in params.stages().values())
    return [each.dense() + np.eye(len(each.sizes)) for each in built]


def fit(params, matrix):
    return SCSR.fit(params, as_ratings(matrix), Context())


def assert_similarities(fitted, users, items):
    for side, expected in (fitted.neighbours.user, users), (fitted.neighbours.item, items):
        np.testing.assert_allclose(
            side.similarity.matrix + np.eye(len(expected)), expected, atol=2e-4
        )


@pytest.mark.parametrize("shape", [(40, 12), (9, 35)])
@pytest.mark.parametrize("scale", SCALES)
def test_exact_csr_matches_brute_force(scale, shape):
    matrix = small_matrix(*shape, scale, density=0.3)
    params = SCSRParams(samples="all", iterations=3, alpha=0.4, epsilon=0)
    scaled = (matrix - np.nanmin(matrix)) / (np.nanmax(matrix) - np.nanmin(matrix))
    users, items = starts(params, matrix)
    for _ in range(3):
        users, items = (
            brute_force(scaled, users, items, 0.4),
            brute_force(scaled.T, items, users, 0.4),
        )
    assert_similarities(fit(params, matrix), users, items)


def test_sampled_csr_matches_brute_force_on_its_samples(monkeypatch):
    drawn = {40: [], 12: []}

    def recording(*arguments):
        rows = sample(*arguments)
        dense = np.full((len(rows), rows.width), np.nan)
        dense[rows.owners(), rows.columns] = rows.values
        drawn[len(rows)].append(dense)
        return rows

    monkeypatch.setattr(model, "sample", recording)
    matrix, params = small_matrix(40, 12), SCSRParams(samples=3, iterations=2, epsilon=0)
    fitted = fit(params, matrix)
    users, items = starts(params, matrix)
    for by_user, by_item in zip(drawn[40], drawn[12], strict=True):
        assert ((by_user >= 0).sum(1) == np.minimum((matrix > 0).sum(1), 3)).all()
        users, items = (
            brute_force(by_user, users, items, 0.5),
            brute_force(by_item, items, users, 0.5),
        )
    assert_similarities(fitted, users, items)
    assert not np.array_equal(*drawn[40], equal_nan=True)


def test_samples_are_uniform_and_without_repeats():
    rows = as_ratings(np.ones((3000, 10))).by_user
    drawn = sample(rows, 3, seed=1, step=0)
    assert (np.diff(np.sort(drawn.columns.reshape(3000, 3)), axis=1) > 0).all()
    positions = (rows.columns.reshape(3000, 10, 1) == drawn.columns.reshape(3000, 1, 3)).sum((0, 2))
    np.testing.assert_allclose(positions, 900, atol=90)


def test_the_seed_changes_the_result_and_threads_do_not():
    matrix = small_matrix(150, 70)

    def scores(seed, threads):
        with parallel.threads(threads):
            return all_scores(fit(SCSRParams(seed=seed, iterations=3), matrix), matrix.shape)

    np.testing.assert_array_equal(scores(0, 1), scores(0, 2))
    assert not np.array_equal(scores(0, 1), scores(1, 1))


def test_a_change_below_epsilon_ends_the_iterations():
    matrix = small_matrix()
    once, stopped, full = (
        all_scores(fit(SCSRParams(**settings), matrix), matrix.shape)
        for settings in ({"iterations": 1}, {"epsilon": 1e6}, {})
    )
    np.testing.assert_array_equal(once, stopped)
    assert not np.array_equal(once, full)


def test_the_shared_stage_is_left_as_it_was():
    train, params = as_ratings(small_matrix()), SCSRParams()
    stages = {key: Similarity.build(asked, train) for key, asked in params.stages().items()}
    before = stages["user_similarity"].dense()
    SCSR.fit(params, train, Context(stages=stages))
    np.testing.assert_array_equal(stages["user_similarity"].matrix, before)


def test_a_million_users_are_refused(monkeypatch):
    monkeypatch.setenv("BLENDREC_MEMORY_GB", "100")
    shape = Shape(1_000_000, 1_000, 5_000_000)
    with pytest.raises(BlendrecError, match=r"needs about 4,0\d\d"):
        require_memory("scsr", SCSRParams().cost(shape).bytes, shape)

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from small_ratings import all_scores, as_ratings, small_matrix

from blendrec.models.base import Context
from blendrec.models.myfm import MyFM, MyFMParams, collapse, feature_block, run_library
from blendrec.storage import store

pytestmark = pytest.mark.filterwarnings("ignore:pkg_resources is deprecated")

MATRIX = small_matrix(users=120, items=50, noise=0.7)
TRAIN = as_ratings(MATRIX)
USERS, ITEMS = np.indices(MATRIX.shape).reshape(2, -1)
IMPLICIT = [[], ["user"], ["item"], ["user", "item"]]


def plain_blocks(implicit):
    blocks = []
    for side, rated in ("user", ~np.isnan(MATRIX)), ("item", ~np.isnan(MATRIX.T)):
        history = rated / np.sqrt(rated.sum(axis=1, keepdims=True).clip(1))
        blocks.append(np.hstack([np.eye(len(rated)), history][: 1 + (side in implicit)]))
    return blocks


def relations(implicit, users, items):
    import myfm
    from scipy.sparse import csr_matrix

    blocks = map(csr_matrix, plain_blocks(implicit))
    return list(map(myfm.RelationBlock, (users, items), blocks, strict=True))


@pytest.mark.parametrize("implicit", IMPLICIT)
def test_a_collapsed_sample_is_the_factorization_machine(implicit):
    sides = {"user": TRAIN.by_user, "item": TRAIN.by_item}
    blocks = [feature_block(rows, side in implicit) for side, rows in sides.items()]
    left, right = plain_blocks(implicit)
    x, checked = np.hstack([left[USERS], right[ITEMS]]), []

    def visit(sample):
        pairs = np.triu(sample.V @ sample.V.T, 1)
        expected = sample.w0 + x @ sample.w + ((x @ pairs) * x).sum(axis=1)
        (p, q), intercept = collapse(sample, blocks, [rows.counts for rows in sides.values()])
        checked.append((intercept + p[:, -1:] + q[:, -1] + p[:, :-1] @ q[:, :-1].T, expected))

    run_library(MyFMParams(rank=3, iterations=2, implicit=implicit), TRAIN, blocks, visit)
    assert len(checked) == 2
    for ours, expected in checked:
        np.testing.assert_allclose(ours.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("likelihood", ["gaussian", "probit"])
@pytest.mark.parametrize("implicit", IMPLICIT)
def test_averages_match_the_librarys_predictions_from_every_sample(likelihood, implicit):
    import myfm

    seen, every = relations(implicit, TRAIN.users, TRAIN.items), relations(implicit, USERS, ITEMS)
    if likelihood == "probit":
        fitted = myfm.MyFMOrderedProbit(4).fit(None, TRAIN.values.astype(int) - 1, seen, n_iter=200)
        expected = fitted.predict_proba(None, every) @ np.arange(1, 6)
    else:
        targets = (TRAIN.values - TRAIN.mean) / TRAIN.spread
        fitted = myfm.MyFMRegressor(4).fit(None, targets, seen, n_iter=200)
        expected = TRAIN.mean + TRAIN.spread * fitted.predict(None, every)
    params = MyFMParams(likelihood=likelihood, implicit=implicit, rank=4, iterations=200)
    ours = all_scores(MyFM.fit(params, TRAIN, Context()), MATRIX.shape)
    gaps = (ours - expected.reshape(MATRIX.shape))[:-1, :-1]
    assert np.sqrt(np.mean(gaps**2)) < 0.06 * expected.std()


@pytest.mark.parametrize("values", [lambda x: x * 0 + 2, lambda x: 1.0 * (x > 3), lambda x: x / 2])
def test_one_level_two_levels_and_half_stars_survive_saving(values, tmp_path):
    matrix = np.where(np.isnan(MATRIX), np.nan, values(MATRIX))
    model = MyFM.fit(MyFMParams(rank=3, iterations=40), as_ratings(matrix), Context())
    store.save(model, tmp_path / "model")
    scores = all_scores(store.load(MyFM, tmp_path / "model"), matrix.shape)
    np.testing.assert_array_equal(scores, all_scores(model, matrix.shape))
    assert np.nanmean((scores - matrix) ** 2) < 0.7 * np.nanvar(matrix) + 1e-3


def test_a_fit_prints_only_our_progress_and_nothing_else_imports_the_library():
    script = """
import logging, sys
from small_ratings import as_ratings, small_matrix
from blendrec.runtime import progress
from blendrec.models.base import Context
from blendrec.models.myfm import MyFM
assert "myfm" not in sys.modules
logging.basicConfig(level="INFO", format="%(message)s")
progress.SECONDS_BETWEEN_LINES = 0
MyFM.fit(MyFM.Params(rank=2, iterations=3), as_ratings(small_matrix()), Context())
"""
    command, tests = [sys.executable, "-c", script], Path(__file__).parents[1]
    done = subprocess.run(command, cwd=tests, capture_output=True, text=True, check=True)
    assert [line.partition(",")[0] for line in done.stderr.splitlines()] == ["fit: 2/3"]

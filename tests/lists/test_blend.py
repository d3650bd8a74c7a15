"""What the blend of rankers learns, and when it keeps to one member."""

import lightgbm
import numpy as np
import pytest

from blendrec.blend.lists import boosting
from blendrec.blend.lists.candidates import POPULARITY, Candidates
from blendrec.blend.lists.examples import Examples
from blendrec.blend.lists.learning import learn
from blendrec.kernels.sparse import Rows
from blendrec.kernels.trees import joined_trees, tree_sums

WIDTH = 30


def examples(liking, users=1500, seed=0, new=False):
    """Each user picks one candidate, with chances in proportion to `liking(a, b, fact)`."""
    rng = np.random.default_rng(seed)
    a, b, fact = rng.random((3, users, WIDTH), np.float32)
    picks = (np.log(liking(a, b, fact) + 1e-30) + rng.gumbel(size=a.shape)).argmax(1)
    columns = np.tile(np.arange(WIDTH, dtype="i4"), users)
    items = Rows(WIDTH * np.arange(users + 1), columns, np.ones(a.size, "f4"), WIDTH)
    scores, facts = {"a": a.ravel(), "b": 100 * b.ravel()}, {POPULARITY: fact.ravel()}
    found = Candidates(items, scores, facts, np.full(users, new))
    return Examples(found, np.eye(WIDTH, dtype="f4")[picks].ravel(), np.ones(users, int))


def test_two_members_are_weighed_whatever_their_units():
    blend = learn([examples(lambda a, b, fact: (a + b) ** 12)])
    assert blend.weights["a"] / (100 * blend.weights["b"]) == pytest.approx(1, abs=0.35)


def test_trees_learn_what_no_weights_can():
    def liking(a, b, fact):
        return np.where(fact > 0.5, a**6, 1e-3)

    blend, unseen = learn([examples(liking)]), examples(liking, seed=1)
    shortlist = unseen.best(blend.mixed(unseen.candidates), WIDTH)
    reranked = shortlist.quality(blend.reranker.chances(shortlist.candidates))
    assert reranked > 1.2 * unseen.quality(unseen.candidates.scores["a"])


def test_trees_from_a_random_holdout_count_half():
    rows = [examples(lambda a, b, fact: np.where(fact > 0.5, a**6, 1e-3), users=600)]
    whole, half = (learn(rows, are_random).reranker.nodes["value"] for are_random in (False, True))
    assert whole.any() and (half == whole / 2).all()


def test_what_held_in_earlier_periods_alone_is_dropped():
    latest = examples(lambda a, b, fact: a**20, users=400)
    earlier = examples(lambda a, b, fact: (a + b / 2) ** 8 * np.where(fact > 0.7, 9, 1), seed=1)
    blend = learn([latest, earlier])
    assert list(blend.weights) == ["a"] and blend.reranker is None


def test_too_few_users_choose_nothing():
    blend = learn([examples(lambda a, b, fact: a**20, users=40)])
    assert blend.weights["a"] == pytest.approx(100 * blend.weights["b"], rel=0.05)


def test_new_users_have_weights_of_their_own():
    known, new = examples(lambda a, b, _: a**30), examples(lambda a, b, _: b**30, seed=1, new=True)
    blend = learn([Examples.stacked([known, new])])
    assert blend.weights["a"] > 300 * blend.weights.get("b", 0)
    assert 100 * blend.new_weights["b"] > 3 * blend.new_weights.get("a", 0)


def test_saved_trees_predict_as_lightgbm_does():
    table = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32).round(1)
    data = lightgbm.Dataset(table, table[:, 0] * table[:, 1] + (table[:, 2] > 0))
    booster = lightgbm.train(boosting.OPTIONS, data, 20)
    trees = [boosting._tree(own["tree_structure"]) for own in booster.dump_model()["tree_info"]]
    np.testing.assert_allclose(tree_sums(table, *joined_trees(trees)), booster.predict(table))

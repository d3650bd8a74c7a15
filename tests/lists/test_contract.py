"""What every ranker family in the table promises."""

from functools import cache

import numpy as np
import pytest
from shopping import FAMILIES, shopping

from blendrec import parallel
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.data.ids import stack_pairs
from blendrec.evaluation.lists import user_scores
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.shortlists import Barred, best_first, first_open, joined, values_at
from blendrec.kernels.sparse import Rows
from blendrec.rankers import RANKERS
from blendrec.rankers.base import FittedRanker
from blendrec.reading.options import TableOptions
from blendrec.reading.ratings import read_ratings
from blendrec.runtime.cost import Shape
from blendrec.stages.features.stage import Features, FeaturesParams
from blendrec.steps.reading import attributes
from blendrec.storage import store

pytestmark = pytest.mark.parametrize("family", FAMILIES)


@cache
def world(shuffled=False, users=1100):
    """With more users than one block of any ranker holds."""
    events, items = shopping(users)
    table = read_ratings(events.sample(frac=1, random_state=1) if shuffled else events).ratings
    later = table["timestamp"] > table["timestamp"].quantile(0.9)
    tables = {"item": attributes("item", [items], TableOptions(), table)["folder"]}
    data = Dataset.of(table[~later], stack_pairs([]), tables=tables)
    features = Features.build(FeaturesParams(), data).items.exact
    return data.histories, features, Relevant.of(table[later], *data.listed.values())


def fit(family, train, features=None, threads=1):
    kind = RANKERS[family].load()
    with parallel.threads(threads):
        return kind.fit(kind.Params(), train, features)


@cache
def fitted(family):
    return fit(family, *world()[:2])


def nothing(asked):
    return Barred(Rows.empty(len(asked), asked.n_items))


def everything(asked):
    return first_open(np.arange(asked.n_items - 1), nothing(asked), asked.n_items)


def answers(ranker, asked):
    items = everything(asked)
    found = ranker.hints(asked, items) | {"": ranker.score(asked, items)}
    return {name: own.reshape(len(asked), -1) for name, own in found.items()}


def test_it_finds_far_more_than_chance(family):
    train, _, held_out = world()
    asked, ranker = train.take(held_out.users), fitted(family)
    found = ranker.propose(asked, nothing(asked), 10)
    lists, _ = best_first(found.with_values(ranker.score(asked, found)), 10)
    recall = user_scores(lists, held_out.where(held_out.items.values > 0).items, 10)["recall"]
    assert recall.mean() > 2.5 * 10 / train.n_items


@pytest.mark.parametrize("one_in", [1, 2])
def test_it_proposes_its_best_and_nothing_barred(family, one_in):
    asked, ranker = world()[0].take(np.arange(50)), fitted(family)
    barred = asked.pattern.where(asked.pattern.ranks() % 2 == 0)
    passing = np.arange(asked.n_items) % one_in == 0
    found = ranker.propose(asked, Barred(barred, None if passing.all() else passing), 5)
    assert passing[found.columns].all()
    assert found.counts.max() == 5 and not values_at(barred, found).any()
    assert len(joined([found]).columns) == len(found.columns)
    every = joined([everything(asked)], barred)
    every = every.where(passing[every.columns])
    best = best_first(every.with_values(ranker.score(asked, every)), 5)[0].values.clip(0)
    assert ranker.score(asked, found).sum() == pytest.approx(best.sum(), rel=0.01)


def test_threads_row_order_and_saving_change_nothing(family, tmp_path):
    train, features, _ = world(shuffled=True)
    store.save(FittedRanker(family, fit(family, train, features, threads=2)), tmp_path / "saved")
    with parallel.threads(2):
        found = answers(store.load(FittedRanker, tmp_path / "saved").ranker, train)
    with parallel.threads(1):
        np.testing.assert_equal(found, answers(fitted(family), world()[0]))


def test_a_users_scores_do_not_depend_on_their_company(family):
    train, ranker = world()[0], fitted(family)
    users = np.array([7, len(train) - 1, 3, 7])
    whole = answers(ranker, train)
    np.testing.assert_equal(
        answers(ranker, train.take(users)), {k: x[users] for k, x in whole.items()}
    )
    assert all(np.isfinite(own).all() and own.dtype == np.float32 for own in whole.values())
    nobody = train.take(users[:0])
    assert not len(ranker.propose(nobody, nothing(nobody), 5))


@pytest.mark.parametrize("times", [None, [5.0] * 4, [1, 2, np.nan, 2e9]])
@pytest.mark.parametrize(("users", "items"), [([0] * 4, [0] * 4), ([0, 0, 1, 1], [0, 1, 0, 1])])
def test_it_runs_on_next_to_nothing(family, users, items, times):
    train = Histories.of(np.array(users), np.array(items), (3, 3), times and np.array(times))
    ranker = fit(family, train)
    assert all(np.isfinite(own).all() for own in answers(ranker, train).values())
    assert not values_at(train.pattern, ranker.propose(train, Barred(train.pattern), 5)).any()


def test_its_cost_is_linear_on_a_large_catalogue(family):
    cost = RANKERS[family].load().Params().cost
    small, large = (cost(Shape(x * 10**6, x * 2 * 10**5, x * 5 * 10**6)) for x in (1, 10))
    assert 0 < small.bytes < 8e9 and large.bytes <= 10.5 * small.bytes
    assert 0 < large.seconds <= 10.5 * small.seconds

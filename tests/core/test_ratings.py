"""What a fit sees and what is asked keep every field, also those of a later subclass."""

from dataclasses import dataclass, fields

import numpy as np
import pytest

from blendrec.ratings import KnownPairs, Pairs

PER_PAIR = ["users", "items", "values", "times", "weights", "listed_users", "listed_items", "moods"]


@dataclass(frozen=True)
class Later(KnownPairs):
    moods: np.ndarray | None = None


@pytest.fixture
def full():
    per_pair = {name: np.arange(4) + 10 * at for at, name in enumerate(PER_PAIR)}
    further = {"price": np.arange(4.0)}
    own = Later(n_users=4, n_items=20, includes_queries=True, circumstances=further, **per_pair)
    assert all(getattr(own, field.name) is not None for field in fields(own))
    return own


def content(table):
    return {field.name: getattr(table, field.name) for field in fields(table)}


@pytest.mark.parametrize("rows", [np.array([2, 0]), np.arange(4) > 1, slice(1, 3)])
def test_take_cuts_what_is_per_pair_and_keeps_the_rest(full, rows):
    expected = content(full) | {name: getattr(full, name)[rows] for name in PER_PAIR}
    expected["circumstances"] = {"price": np.arange(4.0)[rows]}
    np.testing.assert_equal(content(full.take(rows)), expected)


def test_transposed_swaps_the_sides_and_keeps_the_rest(full):
    expected = content(full)
    for name in "{}s", "n_{}s", "listed_{}s":
        user, item = name.format("user"), name.format("item")
        expected[user], expected[item] = expected[item], expected[user]
    np.testing.assert_equal(content(full.transposed()), expected)


def test_ratings_are_asked_with_all_but_their_values(full):
    pairs = full.pairs({"some": "stage"}).take(slice(None))
    shared = {name: value for name, value in content(full).items() if name in content(pairs)}
    np.testing.assert_equal(content(pairs), shared | {"stages": {"some": "stage"}, "as_now": False})
    assert not hasattr(pairs, "values") and pairs.rated(full.values, 4, 20).times is not None


def test_work_is_shared_on_the_same_pairs_alone():
    pairs, calls = Pairs(np.arange(3), np.arange(3)), []

    def count(own):
        calls.append(len(own))

    for own in pairs, pairs, pairs.take(slice(2)):
        own.once(count)
    assert calls == [3, 2]

"""Later tables are read as the model's ratings were."""

import json
from functools import partial

import pandas as pd
import pytest

from blendrec.reading.conventions import Conventions
from blendrec.reading.history import read_history
from blendrec.reading.pairs import read_pairs

DINNERS = "restaurant,diner,stars\nroma,ann,1\nkyoto,bob,5\nroma,bob,0\n"


@pytest.fixture
def after(read):
    """A reader with the conventions of these ratings, as they come back from JSON."""

    def after(reader, ratings, **options):
        stored = json.dumps(read(ratings, **options).summary.as_json()["conventions"])
        return partial(reader, conventions=Conventions(**json.loads(stored)))

    return after


@pytest.mark.parametrize(
    "later",
    [
        "restaurant,diner\nroma,ann\n",
        "Diner,Restaurant\nann,roma\n",
        "place,diner\nroma,ann\n",
        "item,user\nroma,ann\n",
        "ann,roma\n",
        pd.DataFrame({"restaurant": ["roma"], "diner": ["ann"], "stars": [1]}),
    ],
)
def test_pairs_are_never_swapped(read, rows, after, later):
    reader = after(read_pairs, DINNERS, user_column="diner")
    assert rows(read(later, reader=reader).pairs) == [("ann", "roma")]


def test_options_beat_conventions(read, rows, after):
    reader = after(read_pairs, DINNERS, user_column="diner")
    result = read("restaurant,diner\nroma,ann\n", reader=reader, user_column="restaurant")
    assert rows(result.pairs) == [("roma", "ann")]
    reader = after(read_history, DINNERS, user_column="diner", zero_is_unrated=True)
    assert rows(read("roma,0\n", reader=reader, zero_is_unrated=False)) == [("roma", 0)]


def test_unnamed_columns_keep_their_places(read, rows, after):
    options = {"rating_column": 1, "item_column": 2, "user_column": 3}
    reader = after(read_pairs, "4,11,501\n2,12,502\n", **options)
    for later in ("4,11,501\n", "11,501\n", "user,item\n501,11\n"):
        assert rows(read(later, reader=reader).pairs) == [("501", "11")]
    reader = after(read_history, "4,11,501\n2,12,502\n", **options)
    for later in ("3,11,9\n", "3,11\n"):
        assert rows(read(later, reader=reader)) == [("11", 3)]


def test_usual_names_that_were_turned_round(read, rows, after):
    ratings, options = "user,item,rating\na,b,1\n", {"user_column": "item", "item_column": "user"}
    assert rows(read(ratings, reader=after(read_pairs, ratings, **options)).pairs) == [("b", "a")]
    reader = after(read_history, ratings, **options)
    assert rows(read("item,rating\na,1\n", reader=reader)) == [("a", 1)]


def test_a_history_inherits_what_values_mean(read, after):
    options = {"zero_is_unrated": True, "missing": "?", "decimal": ",", "user_column": "diner"}
    reader = after(read_history, DINNERS, **options)
    history = read("stars;restaurant\n0;a\n?;b\n;c\nNaN;d\n1,125;e\n", reader=reader)
    assert list(history["item"]) == list("abcde")
    assert list(history["rating"].fillna(-9)) == [-9, -9, -9, -9, 1.125]
    frame = pd.DataFrame({"item": ["a", "b"], "rating": [4.5, None]})
    assert list(read(frame, reader=reader)["rating"].fillna(-9)) == [4.5, -9]


@pytest.mark.parametrize(("value", "flag"), [(0, "--zero-is-unrated"), (99, "--missing=99")])
def test_a_marker_off_the_scale_stops_a_history(read, refusal, value, flag):
    reader = partial(read_history, conventions=Conventions(lowest=1, highest=5))
    message = refusal(f"item,rating\na,5\nb,{value}\nc,{value}\n", reader=reader)
    assert f"line 3: the rating {value} (2 of 3 rows)" in message
    assert flag in message
    assert len(read("item,rating\na,0.5\n", reader=reader)) == 1

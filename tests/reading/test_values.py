"""Numbers that are no ratings stop the reading, and ordinary scales do not."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from blendrec.reading.history import read_history
from blendrec.reading.ratings import read_ratings


def table(values):
    rows = np.arange(len(values))
    return pd.DataFrame({"user": rows // 10, "item": rows % 10, "rating": values})


def drawn(levels, weights=None):
    chances = None if weights is None else np.divide(weights, sum(weights))
    return lambda rng, n: rng.choice(list(levels), n, p=chances)


STARS = drawn(range(1, 6), [4, 8, 23, 36, 29])
TENS = drawn(range(1, 11), [1, 1, 2, 3, 12, 9, 18, 24, 15, 15])
ORDINARY = {
    "stars": STARS,
    "half stars": drawn(np.arange(1, 11) / 2),
    "0 to 5": drawn(range(6)),
    "0 to 10": drawn(range(11), [0.1, 1, 1, 2, 3, 6, 12, 22, 25, 14, 12]),
    "mostly fives": drawn([1, 4, 5], [2, 8, 90]),
    "mostly ones": drawn(range(1, 6), [90, 5, 3, 1, 1]),
    "mostly zeros or one": drawn([0, 1], [95, 5]),
    "0 to 2": drawn([0, 1, 2], [70, 20, 10]),
    "0 or 100": drawn([0, 100]),
    "thumbs": drawn([-1, 1], [5, 95]),
    "-1 to 1": drawn([-1, 0, 1], [5, 80, 15]),
    "-2 to 2": drawn(range(-2, 3), [1, 5, 70, 14, 10]),
    "-10 to 10": lambda rng, n: rng.normal(1, 5, n).clip(-10, 10).round(2),
    "0 to 100": lambda rng, n: rng.normal(55, 28, n).clip(0, 100).round(),
    "low scores": lambda rng, n: (100 * rng.beta(1.5, 5, n)).round(),
    "gaussian": lambda rng, n: rng.normal(3.5, 1.2, n),
    "tiny unit": lambda rng, n: rng.normal(0, 1e-6, n),
    "huge unit": lambda rng, n: rng.normal(5e6, 1e6, n).round(),
}


@pytest.mark.parametrize("scale", ORDINARY)
def test_ordinary_scales_need_no_option(read, scale):
    rng = np.random.default_rng(0)
    for size in (1, 3, 8, 50, 500, 20_000):
        assert read(table(ORDINARY[scale](rng, size))).summary.ratings == size


@pytest.mark.parametrize(
    ("scale", "strays"),
    [
        *(("stars", [stray]) for stray in (999, 99, 55, 10, -1, -3, -99, 1e12)),
        ("stars", [-99, 44, 55, 999]),
        ("half stars", [45, 55, 99, 999]),
        ("stars", [-2, -1]),
        ("0 to 100", [255]),
        ("thumbs", [99]),
        ("-10 to 10", [99]),
        ("gaussian", [55]),
    ],
)
def test_strays_are_named_with_their_line_and_both_options(read, refusal, scale, strays):
    values = ORDINARY[scale](np.random.default_rng(0), 3000).astype(float)
    values[70 : 70 + len(strays)] = strays
    text = table(values).to_csv(index=False)
    message = refusal(text)
    assert f"line 72: the rating {strays[0]:.12g} " in message
    assert f"add {', '.join(f'{x:.12g}' for x in strays)} to the option `missing`" in message
    assert "`values_are_ratings`" in message
    assert "row 71: the rating" in refusal(table(values))
    assert read(text, missing=strays).summary.unrated == len(strays)
    assert read(text, values_are_ratings=True).summary.ratings == 3000


def test_a_stray_in_a_small_file_or_a_matrix(refusal):
    assert "line 4: the rating 55" in refusal("a,x,4\nb,x,5\nc,y,3\nd,y,55\n")
    assert "line 3: the rating 999" in refusal("user,a,b,c\nann,4,,1\nbob,,999,2\ncy,5,3,\n")


@pytest.mark.parametrize(("scale", "share"), [(TENS, 0.62), (TENS, 0.2), (STARS, 0.3)])
def test_zeros_for_unrated_need_a_decision(read, refusal, scale, share):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(1000) < share, 0, scale(rng, 1000))
    message = refusal(table(values))
    assert f"row {values.argmin() + 1}: the rating 0 " in message
    assert "`zero_is_unrated`" in message
    assert "--no-zero-is-unrated" in message
    assert read(table(values), zero_is_unrated=True).summary.mean == values[values > 0].mean()
    assert read(table(values), zero_is_unrated=False).summary.mean == values.mean()


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_minus_one_for_unrated_needs_a_decision(read, refusal, share):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(60) < share, -1, TENS(rng, 60))
    assert "add -1 to the option `missing`" in refusal(table(values))
    assert read(table(values), missing=-1).summary.mean == values[values > 0].mean()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.lognormal(5.5, 1.5, n).round(),
        lambda rng, n: rng.zipf(1.8, n).clip(max=50_000),
        lambda rng, n: rng.lognormal(1, 2, n).round(1),
        lambda rng, n: np.exp(rng.uniform(0, 11, n)).round(),
    ],
    ids=["plays", "mostly single plays", "hours", "any magnitude"],
)
def test_counts_are_not_ratings(read, refusal, draw):
    counts = table(draw(np.random.default_rng(0), 2000))
    assert "2,000 events without ratings" in refusal(counts)
    assert read(counts, values_are_ratings=True).summary.ratings == 2000


def test_unnamed_running_numbers_are_not_ratings(refusal):
    text = table(np.arange(7000, 7050)).to_csv(index=False, header=False)
    assert "line 50: the rating 7049 is one of 50 whole numbers" in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "order_id,customer_id,product_id\n1,7,3\n2,7,4\n3,8,3\n",
        "user,item,price\n7,3,2.5\n7,4,3\n8,3,2.5\n",
        "userID,artistID,tagID\n7,3,1\n7,4,2\n8,3,1\n",
        "user,item\n7,3\n7,4\n8,3\n",
        "7,3\n7,4\n8,3\n",
        "7,3,1500000000\n7,4,1500000001\n8,3,1500000002\n",
        "user_id:token\titem_id:token\ttimestamp:float\n7\t3\t0\n7\t4\t1\n8\t3\t2\n",
        "Id\nr7_c3\nr7_c4\nr8_c3\n",
    ],
)
def test_a_leftover_column_is_not_the_rating(read, refusal, rows, text):
    found = read(text)
    assert found.summary.feedback == "events" and "rating" not in found.ratings
    assert rows(found.ratings[["user", "item"]]) == [("7", "3"), ("7", "4"), ("8", "3")]
    message = refusal(text, reader=partial(read_ratings, feedback="ratings"))
    assert "3 events without ratings" in message and "`rating_column`" in message


def test_an_option_makes_any_column_the_rating(triples, refusal):
    text = "Kunde,Ware,Note\n7,3,2\n"
    assert "no column is named as the rating" in refusal(text)
    assert triples(text, rating_column="Note") == [("7", "3", 2)]


@pytest.mark.parametrize("text", ["item\n11\n12\n13\n", "Title,Rating\nUp,\nHeat,\nJaws,\n"])
def test_a_history_without_ratings_says_so(refusal, text):
    assert "3 events without ratings" in refusal(text, reader=read_history)

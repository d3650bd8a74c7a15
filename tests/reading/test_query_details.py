"""The times and further columns of queries, which are read as those of the ratings were."""

import numpy as np
import pytest

from blendrec.errors import BlendrecError
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import read_pairs

DAY = 86_400
RATINGS = (
    "user,item,rating,when,Device\na,x,4,13/01/1971,TV\nb,x,2,14/01/1971,1.0\nb,y,3,14/01/1971,\n"
)


@pytest.fixture
def asked(read, save):
    conventions = read(RATINGS, timestamp_column="when", feature_columns="device").conventions
    return lambda text, **own: read_pairs(save(text), FileOptions(**own), conventions).pairs


@pytest.mark.parametrize(
    "text",
    [
        "user,item,when\na,x,02/01/1971\nb,x,\n",
        "Date;user;item\n1971-01-02;a;x\nNA;b;x\n",
        f"user,item,rating,timestamp\na,x,5,{366 * DAY}\nb,x,1,\n",
    ],
)
def test_a_time_may_be_blank_and_keeps_the_ratings_order_of_day_and_month(asked, text):
    np.testing.assert_equal(asked(text)["timestamp"].to_numpy(), [366 * DAY, np.nan])


@pytest.mark.parametrize("text", ["1::2::1365029107\n", "1::2::7::1365029107\n"])
def test_a_time_without_a_name(asked, text):
    assert asked(text)["timestamp"].tolist() == [1365029107]


def test_a_bad_time_stops_unless_it_is_ignored(asked):
    text = "user,item,when\na,x,1971-01-02\nb,x,soon\n"
    with pytest.raises(BlendrecError, match=r"line 3: the time 'soon'.*`timestamp_column`"):
        asked(text)
    assert list(asked(text, timestamp_column="none")) == ["user", "item"]
    assert asked(text, skip_bad_rows=True)["timestamp"].tolist() == [366 * DAY]


def test_serial_dates_beside_real_ones_stop(asked):
    with pytest.raises(BlendrecError, match="the time 45292 in 'when' is no date"):
        asked("user,item,when\na,x,45292\n")


def test_a_stray_word_does_not_turn_numbers_into_categories(read, refusal):
    text = "user,item,rating,price\n" + "".join(f"{n},x,{n % 5 + 1},${n}.5\n" for n in range(30))
    assert read(text, feature_columns="price").ratings["feature:price"][3] == 3.5
    assert "line 32: 'free' in 'price'" in refusal(text + "a,x,3,free\n", feature_columns="price")


def test_a_feature_column_is_spelled_alike_in_both(read, asked):
    rated = read(RATINGS, feature_columns=["Device"]).ratings["feature:device"]
    found = asked("user,item,DEVICE\na,x, tv\nb,x,1\nb,y,NA\n")["feature:device"]
    assert list(rated) == list(found) == ["tv", "1", ""]


@pytest.mark.parametrize(
    ("text", "column", "problem"),
    [
        (RATINGS, "rating", "which is taken"),
        (RATINGS, "screen", "no single column"),
        ("user,a,b,c\nann,1,,2\nbob,,3,4\n", "a", "this is a matrix"),
        ("user,item,rating,\na,x,4,tv\n", "4", "needs a name"),
    ],
)
def test_what_cannot_be_a_feature_column(refusal, text, column, problem):
    assert problem in refusal(text, feature_columns=[column])

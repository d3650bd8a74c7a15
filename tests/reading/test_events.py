"""Files of events, which have no rating column."""

from functools import partial

import pandas as pd
import pytest

from blendrec.reading.feedback import look_at
from blendrec.reading.options import FileOptions
from blendrec.reading.ratings import read_ratings

AS_EVENTS = partial(read_ratings, feedback="events")
INVOICES = """InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID
1,85123A,Lantern,6,2010-12-01 08:26,2.55,17850
2,85123A,Lantern,2,2010-12-02 08:26,2.55,17850
C3,85123A,Lantern,-2,2010-12-03 08:26,2.55,17850
4,71053,Hanger,1,2010-12-03 08:26,3.39,
5,71053,Hanger,0,2010-12-03 08:26,3.39,12583
6,71053,Hanger,,2010-12-04 08:26,3.39,12583
7,71053,Hanger,1,2010-12-04 08:26,3.39,NA
"""


@pytest.mark.parametrize("form", ["csv", "semicolons", "DataFrame"])
def test_invoices(read, rows, save, form):
    text = INVOICES.replace(",", ";").lower().replace("85123a", "85123A").replace(";na", ";NA")
    forms = {"csv": INVOICES, "semicolons": text, "DataFrame": pd.read_csv(save(INVOICES))}
    found = read(forms[form])
    assert rows(found.ratings) == [
        ("17850", "85123A", 1291191960, 6),
        ("17850", "85123A", 1291278360, 2),
        ("12583", "71053", 1291451160, 4),
    ]
    assert found.summary.skipped == {"without a user": 2, "returns": 1, "with a weight of 0": 1}
    assert (found.summary.as_json()["feedback"], found.summary.repeats) == ("events", 1)
    assert "3 events by 2 users of 2 items" in found.summary.text()
    assert "unitprice" in found.summary.brief().lower()


@pytest.mark.parametrize(
    ("text", "feedback", "traits", "columns"),
    [
        ("user,item,rating\n1,2,3\n", "auto", ("ratings", None), ["rating"]),
        ("1::2::3::1500000000\n", "auto", ("ratings", "dates"), ["rating", "timestamp"]),
        ("1::2::3::1500000000\n", "events", ("events", "dates"), ["timestamp"]),
        ("user,item,rating\n1,2,3\n", "events", ("events", None), []),
        ("user,item,time\n1,2,3\n", "auto", ("events", "numbers"), ["timestamp"]),
        ("userID\tartistID\tweight\n2\t51\t13883\n", "auto", ("events", None), ["weight"]),
        ("user,track,played_at\na,b,2024-01-31\n", "auto", ("events", "dates"), ["timestamp"]),
        ("user;item;OrderDate\na;b;40513,35\n", "auto", ("events", "numbers"), ["timestamp"]),
        ("user,item,watch_time\na,b,40513\nc,b,950\n", "auto", ("events", None), []),
        ("user,item,release_date\na,b,2024-01-31\n", "auto", ("events", None), []),
        ("user,item,order_id\na,b,1500000000\n", "auto", ("events", None), []),
        ("1500000000,1600000000\n1500000001,1600000000\n", "auto", ("events", None), []),
    ],
)
def test_the_top_of_a_file_tells_what_all_of_it_is(save, text, feedback, traits, columns):
    assert look_at(save(text), FileOptions(), feedback) == traits
    assert list(read_ratings(save(text), feedback=feedback).ratings)[2:] == columns


def test_options_name_or_drop_the_weight(read):
    text = "1,2,300\n1,3,4\n"
    assert read(text, AS_EVENTS, weight_column=3).ratings["weight"].tolist() == [300, 4]
    assert len(read(INVOICES, weight_column="none").ratings) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item,Bewertung\n1,2,3\n1,3,5\n", "'Bewertung' may hold ratings"),
        ("user,item,plays,hours\n1,2,3,4\n", "'plays' and 'hours' may each be the weight"),
        ("user,item,order_date,ship_date\n1,2,2024-01-30,2024-01-31\n", "`timestamp_column`"),
        ("user,item,quantity\n1,2,3\n1,3,many\n", "line 3: the weight 'many'"),
        ("user,item,quantity\n1,2,-3\n,3,1\n", "no row is an event"),
        ("user,item\n1,2\n1,\n", "line 3: the item in 'item' is empty"),
    ],
)
def test_what_is_unclear_or_broken_is_named(refusal, text, message):
    assert message in refusal(text)

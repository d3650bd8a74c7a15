"""How the columns of a table of users or items are taken."""

import numpy as np
import pandas as pd
import pytest

from blendrec.errors import BlendrecError
from blendrec.reading.attributes import read_attributes
from blendrec.reading.options import TableOptions

VECTORS = np.random.default_rng(0).normal(size=(4, 5)).round(3)


@pytest.fixture
def taken(save):
    """The columns by name, of a DataFrame that is read as it is or through a CSV."""

    def taken(columns, how="csv", side="item", **options):
        frame = pd.DataFrame({side: [*"abcd"], "name": [*"ABCD"], **columns})
        source = save(frame.to_csv(index=False)) if how == "csv" else frame
        file = read_attributes(source, side, TableOptions(**options))
        found = {own.name: own for own in file.columns if own.name != "name"}
        return found | {name: why for name, why in file.unused.items() if name != "name"}

    return taken


@pytest.mark.parametrize("how", ["csv", "frame"])
@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["x", "y z", "x", None], "category", ["x", "y z", "x"]),
        (["A|B", "B", "C | A", "N/A"], "list", ["A|B", "B", "C|A"]),
        (["A, B", "B", "C,A", "A, C"], "list", ["A|B", "B", "C|A", "A|C"]),
        (["A; B c", "B c;A", "A", "A;C"], "list", ["A|B c", "B c|A", "A", "A|C"]),
        ([["A", "B"], ["B"], ["C, D", "A"], ["A"]], "list", ["A|B", "B", "C, D|A", "A"]),
        (["Up and away", "The end, at last", "Heat", "Red sky"], "text", None),
        ([1.5, None, -2, 30], "number", [1.5, -2, 30]),
        (["1,5", "2,25", "3", "0,125"], "number", [1.5, 2.25, 3, 0.125]),
        (["$1,200.50", "$999", "$12,000", "$0.5"], "number", [1200.5, 999, 12_000, 0.5]),
        (["1.200,50 €", "999 €", "12.000 €", "0,5 €"], "number", [1200.5, 999, 12_000, 0.5]),
        (["1\xa0200,5", "９９９", "12 000", "1'000"], "number", [1200.5, 999, 12_000, 1000]),
        (["90 min", "142 min", "88", "?"], "number", [90, 142, 88]),
        ([1.125, 2.375, 3.625, 4.875], "number", [1.125, 2.375, 3.625, 4.875]),
        (["1970-01-02", "1970-01-03", None, "1970-01-01"], "date", [86_400, 172_800, 0]),
        (["02/01/1971", "13/01/1971", None, None], "date", [366 * 86_400, 377 * 86_400]),
        ([True, False, True, False], "flag", [1, 1]),
        (["Yes", "no", "", "YES"], "flag", [1, 1]),
        (VECTORS.tolist(), "embedding", VECTORS),
        (list(VECTORS), "embedding", VECTORS),
    ],
)
def test_a_column_is_taken_for_what_it_holds(taken, how, cells, kind, values):
    column = taken({"x": cells}, how)["x"]
    assert column.kind == kind
    if kind in ("category", "list", "text"):
        assert column.values.to_pylist() == (values or cells)
    else:
        np.testing.assert_allclose(column.values, values, rtol=1e-6)


@pytest.mark.parametrize("how", ["csv", "frame"])
def test_numbered_columns_of_fractions_are_one_embedding(taken, how):
    found = taken(
        {f"e_{at}": column for at, column in enumerate(VECTORS.T)} | {"f": [3, 4, 5, 6]}, how
    )
    assert {name: own.kind for name, own in found.items()} == {
        "e_0 to e_4": "embedding",
        "f": "number",
    }
    np.testing.assert_allclose(found["e_0 to e_4"].values, VECTORS, rtol=1e-6)


def test_a_year_is_taken_out_of_a_title(save):
    text = "1::Heat (1995)::A|B\n2::2001 (1968)::B\n3::Up (Oben) (2009) ::A\n4::Soon::A\n"
    file = read_attributes(save(text), "item", TableOptions())
    year, title, genres = file.columns
    np.testing.assert_equal(year.values, [1995, 1968, 2009, np.nan])
    assert title.values.to_pylist() == ["Heat", "2001", "Up (Oben)", "Soon"]
    assert (genres.kind, file.titles["title"][0]) == ("list", "Heat (1995)")
    assert "4 ids.\n  column 2 (year): number\n  column 2: text\n  column 3: list" in file.account()


@pytest.mark.parametrize(
    ("name", "cells", "why"),
    [
        ("x", [None] * 4, "empty"),
        ("x", ["same"] * 4, "never varies"),
        ("x", ["a1", "b2", "c3", "d4"], "hardly repeat"),
        ("x", [f"https://example.org/{n}" for n in (1, 1, 2, 3)], "links"),
        ("imdbId", [11, 12, 13, 14], "ids"),
        ("userId", [1, 1, 2, 2], "ids"),
        ("avgRating", [3.5, 4, 2, 1], "summarise"),
        ("vote_average", [3.5, 4, 2, 1], "summarise"),
        ("Ratings Count", [35, 4, 2, 1], "summarise"),
        ("stars", ["4 out of 5", "4 out of 5", "3 out of 5", "3 out of 5"], "summarise"),
        ("top_review", ["so good", "so bad", "fine film", "a mess"], "summarise"),
    ],
)
def test_a_column_of_no_use_is_said_to_be(taken, name, cells, why):
    assert why in taken({name: cells})[name]


def test_names_that_only_look_like_summaries_or_ids(taken):
    columns = {
        "rating": ["PG", "R", "PG", "R"],
        "age_rating": [6, 12, 18, 6],
        "brand_id": [7, 7, 9, 9],
    }
    assert [own.kind for own in taken(columns).values()] == ["category", "number", "category"]


def test_options_override_and_drop(taken):
    columns = {"imdb_score": [7.5, 6, 8, 5], "job": [4, 17, 4, 2], "age": [20, 30, 40, 50]}
    found = taken(
        columns, side="user", features={"IMDB_score": "number", 4: "category", "age": "none"}
    )
    assert found["imdb_score"].asked_for and found["job"].values.to_pylist() == [
        "4",
        "17",
        "4",
        "2",
    ]
    assert found["age"] == "left out by the option"
    with pytest.raises(BlendrecError, match="'nope', which is no single column"):
        taken(columns, features={"nope": "text"})
    with pytest.raises(BlendrecError, match="'x' holds no number"):
        taken({"x": [*"pqrs"]}, features={"x": "number"})


@pytest.mark.parametrize(
    ("side", "text"),
    [
        ("item", "item,attributes\n1,a|b\n2,b|c\n"),
        ("item", "genre,placeID,size\na,1,3\na,2,4\n"),
        ("user", "Gender;Customer ID\nF;1\nM;2\n"),
        ("user", "1::F::1::10::48067\n2::M::56::16::70072\n"),
        ("item", "key,genre\n1,a\n2,a\n"),
        ("user", "id,age\n1,30\n2,40\n"),
    ],
)
def test_a_table_needs_no_title(save, side, text):
    file = read_attributes(save(text), side, TableOptions())
    assert list(file.ids) == ["1", "2"] and file.titles.empty


def test_ids_are_not_guessed(save):
    with pytest.raises(BlendrecError, match=r"which column is the item.*`item_column`"):
        read_attributes(save("item_key,size,genre\n1,2,a\n2,3,b\n"), "item", TableOptions())

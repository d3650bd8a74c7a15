import pandas as pd
import pytest

RIGHT = [("ann", "10", 4), ("ann", "30", 0), ("bob", "20", 2.5), ("bob", "30", 1)]


@pytest.mark.parametrize("corner", ["user", "", "name"])
def test_a_matrix_with_gaps_needs_no_option(triples, corner):
    assert triples(f"{corner},10,20,30\nann,4,,0\nbob,NA,2.5,1\n") == RIGHT


def test_named_items_and_a_transposed_matrix(triples):
    assert triples("name,Up,Heat\nann,4,\nbob,,2\n") == [("ann", "Up", 4), ("bob", "Heat", 2)]
    assert sorted(triples("movie,ann,bob\n10,4,\n20,,2.5\n30,0,1\n")) == RIGHT


def test_a_pivoted_frame(triples, tmp_path):
    matrix = pd.DataFrame(RIGHT, columns=["user", "item", "r"]).pivot(
        index="user", columns="item", values="r"
    )
    matrix.to_parquet(tmp_path / "m.parquet")
    matrix.to_excel(tmp_path / "m.xlsx")
    assert (
        triples(matrix) == triples(tmp_path / "m.parquet") == triples(tmp_path / "m.xlsx") == RIGHT
    )


def test_a_marker_and_a_count_column_as_in_jester(triples, refusal):
    text = "2,-7.82,99,4.17,99\n2,99.00,8.5,99,-0.29\n"
    right = [("1", "1", -7.82), ("1", "3", 4.17), ("2", "2", 8.5), ("2", "4", -0.29)]
    assert triples(text, layout="wide", missing=99, skip_columns=[1]) == right
    assert "`layout`" in refusal(text)
    assert "add 99 to the option `missing`" in refusal(text, layout="wide", skip_columns=[1])
    assert "line 2: '2' has a second row" in refusal(text, layout="wide", missing=99)


def test_a_bare_matrix_numbers_its_rows_even_the_empty_ones(triples):
    right = [("1", "2", 4), ("1", "3", 3), ("3", "1", 5)]
    assert triples(",4,3\n,,\n5,,\n", layout="wide", user_column="none") == right


def test_zeros_in_a_matrix_are_gaps_and_not_interactions(read, rows):
    result = read("4,0\n0,2\n", layout="wide", user_column="none", zero_is_unrated=True)
    assert rows(result.ratings) == [("1", "1", 4), ("2", "2", 2)]
    assert result.unrated.empty


@pytest.mark.parametrize(
    "text",
    [
        "user,Up,Heat\nann,4,5\nbob,3,1\n",
        "user,10,20\nann,4,5\nbob,3,1\n",
        "user,item1,item2\n1,4,5\n2,3,1\n",
        "name,a,b,c\nann,4,5,1\nbob,3,1,2\n",
        "1,4,5\n2,3,1\n3,5,5\n4,1,2\n",
        "ann,4,5,1\nbob,3,1,2\n",
        "1,2,3,4,5\n5,4,3,2,1\n",
        "4,5,1\n4,5,2\n4,5,5\n3,5,1\n3,5,1\n",
    ],
)
def test_a_full_matrix_is_never_read_as_three_columns(refusal, text):
    assert "`layout`" in refusal(text)


def test_a_long_table_that_looks_wide_takes_the_option(triples):
    assert triples("1,4,5\n2,3,1\n3,5,5\n4,1,2\n", layout="long")[3] == ("4", "1", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,a,b\nann,4,\nbob,x,2\n", "line 3: the rating 'x' in 'a' is not a number"),
        ("user,a,b\nann,4,\nbob,1,2\nTotal,5,2\n", "line 4: 'Total' looks like a row of totals"),
        ("user,a,b,Average\nann,4,,4\n", "`skip_columns`"),
        ("user,a,b,a\nann,4,,4\n", "column 2 needs an id of its own"),
    ],
)
def test_broken_matrices(refusal, text, message):
    assert message in refusal(text, layout="wide")


@pytest.mark.parametrize("layout", ["auto", "wide"])
def test_an_option_makes_the_rows_items(read, triples, layout):
    text = ",ann,bob\n10,4,\n20,,2.5\n30,0,1\n"
    options = {"layout": layout, "header": True}
    assert sorted(triples(text, item_column=1, **options)) == RIGHT
    assert "Rows are items." in read(text, item_column=1, **options).summary.brief()
    assert "rows: users" in read(text, **options).summary.text()


def test_the_answers_to_a_form(triples, refusal):
    text = "Timestamp,Name,10,20,30\n3/5/2024 10:10,ann,4,,0\n3/5/2024 10:11,bob,,2.5,1\n"
    assert triples(text) == RIGHT
    text = "Name,Email,Up,Remarks\nann,a@b.c,4,Fine\nbob,d@e.f,,\n"
    assert "`layout` to wide, and list under `skip_columns`" in refusal(text)
    assert "no numbers: 'Email', 'Remarks'" in refusal(text, layout="wide")

import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import read_pairs
from blendrec.reading.ratings import read_ratings

RIGHT = [("7", "010", 4.5), ("7", "20", 3.0), ("8", "010", -1.0)]
BODY = "7,010,4.5\n7,20,3\n8,010,-1\n"
PLAIN = "user,item,rating\n" + BODY

FORMS = {
    "no final newline": lambda text: text.rstrip(),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " "),
    "aligned spaces": lambda text: "  " + text.replace(",", "   ").replace("\n", " \n "),
    "semicolons": lambda text: text.replace(",", ";"),
    "bars": lambda text: text.replace(",", "|"),
    "double colons": lambda text: text.replace(",", "::"),
    "space after comma": lambda text: text.replace(",", ", "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "decimal commas, tabs": lambda text: text.replace(",", "\t").replace(".", ","),
    "decimal commas, spaces": lambda text: text.replace(",", " ").replace(".", ","),
    "decimal commas, quoted": lambda text: text.replace("4.5", '"4,5"'),
    "quoted": lambda text: ('"' + text.replace(",", '","').replace("\n", '"\n"'))[:-1],
    "quoted after a space": lambda text: text.replace(",010", ', "010"'),
    "byte order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "bare separators": lambda text: text.replace("3\n", "3\n,,\n,,,,\n  \n"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "one trailing separator": lambda text: text.replace("3\n", "3,\n"),
    "title": lambda text: "Our ratings of 2024\n" + text,
    "padded title": lambda text: "Ratings,,\n,,\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "excel unicode text": lambda text: (
        text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16")
    ),
    "gzip": lambda text: gzip.compress(text.encode()),
    "minus sign": lambda text: text.replace("-", "−"),
}


@pytest.mark.parametrize("text", [PLAIN, BODY], ids=["header", "bare"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_ratings(triples, form, text):
    assert triples(FORMS[form](text)) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        "userId,movieId,rating\n" + BODY,
        '"User-ID","ISBN","Book-Rating"\n' + BODY,
        "Ratings2024\nwho,what,stars\n" + BODY,
        "Ratings of 2024\n" + PLAIN.replace(",", " "),
        "Ratings, all of them, 2024\n" + PLAIN,
        "Kunde,Ware,Rating\n" + BODY,
        "user,item,V3\n" + BODY,
        "customer,thing,Rating (1-5)\n" + BODY,
        "Exported by,Ann,today\nRows,3\n\n" + PLAIN,
        "SCORE,Movie ID,USER_ID\n4.5,010,7\n3,20,7\n-1,010,8\n",
        ",user,item,rating\n0,7,010,4.5\n1,7,20,3\n2,8,010,-1\n",
        'id,title,movie_id,user,stars,review\n1,A,010,7,4.5,"so,\ngood"\n2,B,20,7,3,\n3,A,010,8,-1,\n',
    ],
)
def test_columns_are_found_by_their_usual_names(triples, text):
    assert triples(text) == RIGHT


def test_options_settle_what_names_cannot(triples):
    text = "x y z\nb~~a~~c~~d\n010~~7~~0~~4.5\n20~~7~~0~~3\n010~~8~~0~~-1\n"
    columns = {"user_column": "A", "item_column": 1, "rating_column": "d"}
    assert triples(text, separator="~~", skip_lines=1, **columns) == RIGHT
    assert triples("v1,v2,v3\n" + BODY, header=True) == RIGHT
    assert triples("x,7,010,4.5\nx,7,20,3\nx,8,010,-1\n", skip_columns=1) == RIGHT
    assert triples('a\t"b\t1\n', quoting="none", separator="tab") == [("a", '"b', 1)]
    assert triples('a;"b\\";c";1\n', quoting="backslash") == [("a", 'b";c', 1)]
    assert triples("a, b,1\na,b,2\n", keep_spaces=True) == [("a", " b", 1), ("a", "b", 2)]


def test_ids_stay_as_spelled(triples):
    ids = ["NA", "0132793040", "null", "1e3", "1.0", "1", "=1+1", "<b>", "#1", "O'Neil", "user"]
    ids.append("1e+05")  # As R writes 100000.
    text = "".join(f"{name},{name},1\n" for name in ids)
    assert triples(text) == [(name, name, 1) for name in ids]


@pytest.mark.parametrize("name", ["à", "José", "Ñu", "Bjørn Müller", "It’s €5"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_short_files_in_each_encoding(triples, name, encoding):
    assert triples(f"user,item,rating\n{name},1,2\n".encode(encoding)) == [(name, "1", 2)]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_the_only_accent_may_come_last(triples, encoding):
    text = "".join(f"{n},{n % 70},3\n" for n in range(200_000)) + "Zoë,1,2\n"
    assert triples(text.encode(encoding))[-1] == ("Zoë", "1", 2)


def test_other_code_pages_take_an_option(triples):
    assert triples("Юля,1,2\n".encode("cp1251"), encoding="cp1251") == [("Юля", "1", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "Id,Prediction\nr44_c1,4\nr0_c11,3\n",
        "r44_c1,4\nr0_c11,3\n",
        "sid_pid,rating\n44_1,4\n0_11,3\n",
        "44_1;4\n0_11;3\n",
    ],
)
def test_joined_ids(triples, text):
    assert triples(text) == [("44", "1", 4), ("0", "11", 3)]


def test_an_underscore_beside_an_item_column_is_part_of_the_user(triples):
    assert triples("1_2,9,4\n1_3,9,5\n") == [("1_2", "9", 4), ("1_3", "9", 5)]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_zip_members(triples, refusal):
    assert triples(zipped(**{"x.csv": PLAIN, "__MACOSX/._x.csv": "?", "README": "?"})) == RIGHT
    assert triples(zipped(**{"d/tags.csv": "?", "d/ratings.csv": PLAIN})) == RIGHT
    two = zipped(a="?", b=PLAIN)
    assert "`member` to one of ['a', 'b']" in refusal(two)
    assert triples(two, member="b") == RIGHT


IDS = st.text("ab1 ,;|\"'é\t", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(
    st.dictionaries(st.tuples(IDS, IDS), st.floats(-1e6, 1e6), min_size=1, max_size=9),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, ratings, separator):
    path = tmp_path_factory.mktemp("csv") / "ratings.csv"
    right = [(*pair, value) for pair, value in ratings.items()]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("user", "item", "rating"), *right])
    ratings = read_ratings(path, FileOptions(values_are_ratings=True)).ratings
    assert list(ratings.itertuples(index=False, name=None)) == right


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("inside", ["\n", "\r\n", "\r"])
def test_a_line_break_inside_quotes_is_kept(ending, inside, tmp_path):
    lines = ["Résumé", "user,item,rating", f'"a{inside}b",x,1', "c,y,2", ""]
    (tmp_path / "r.csv").write_bytes(ending.join(lines).encode())
    assert list(read_ratings(tmp_path / "r.csv").ratings["user"]) == [f"a{inside}b", "c"]


def test_typed_headers(triples):
    text = "item_id:token\trating:float\tuser_id:token\n010\t4.5\t7\n20\t3\t7\n010\t-1\t8\n"
    assert triples(text) == triples(text, user_column="user_id") == RIGHT


def test_the_one_other_id_column_is_the_item(triples, refusal):
    assert triples("user,placeID,rating,food_rating\n7,010,4.5,1\n") == RIGHT[:1]
    assert "`item_column`" in refusal("user,review_id,rating,place\n7,1,4.5,010\n")


@pytest.mark.parametrize(
    "text",
    [
        '"user" "item" "rating"\n"9" 7 "010" 4.5\n"2" 7 "20" 3\n"5" 8 "010" -1\n',
        '"user","item","rating"\n"1",7,"010",4.5\n"2",7,"20",3\n"3",8,"010",-1\n',
        "user\titem\trating\n1\t7\t010\t4.5\n2\t7\t20\t3\n4\t8\t010\t-1\n",
    ],
)
def test_row_names_as_r_writes_them(read, rows, triples, text):
    assert triples(text) == RIGHT
    assert rows(read(text, reader=read_pairs).pairs) == [row[:2] for row in RIGHT]


def test_bare_decimal_commas_are_not_row_names(refusal):
    assert "unquoted comma" in refusal("user,item,rating\n1,7,4,5\n2,7,3,5\n3,8,2,5\n")


def test_other_formats_are_named(triples, refusal):
    market = "%%MatrixMarket matrix coordinate real general\n%\n8 20 3\n" + BODY.replace(",", " ")
    assert "Matrix Market" in refusal(market)
    assert "`skip_lines` to 3" in refusal(market)
    assert triples(market, skip_lines=3) == RIGHT
    assert "Netflix's `item:` blocks" in refusal("11:\n502,1,2005-06-01\n12:\n502,3,2005-06-15\n")

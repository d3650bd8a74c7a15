"""Queries, titles, a new user's history, the submission, and the real data sets."""

import csv

import numpy as np
import pandas as pd
import pytest

from blendrec.errors import BlendrecError
from blendrec.reading.attributes import read_attributes
from blendrec.reading.conventions import Conventions
from blendrec.reading.history import read_history
from blendrec.reading.options import TableOptions
from blendrec.reading.pairs import is_kaggle_layout, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.storage import submission
from blendrec.storage.parquet import read_table, write_table
from blendrec.storage.submission import Submission

JUNK = ["", ",", ",3", ",junk", ",4,5", ",a b c d e f"]


def read_titles(source, options=None):
    return read_attributes(source, "item", TableOptions()).titles


@pytest.mark.parametrize("rating", JUNK)
@pytest.mark.parametrize("header", ["user,item,rating\n", ""])
@pytest.mark.parametrize(("a", "b"), [("07", "8"), ("Ann Lee", "NA")])
def test_pairs_keep_order_and_repeats_whatever_the_ratings(read, rows, header, rating, a, b):
    right = [(b, a), (a, b), (b, a)]
    result = read(header + "".join(f"{u},{i}{rating}\n" for u, i in right), reader=read_pairs)
    assert rows(result.pairs) == right
    assert result.kaggle_header is None


@pytest.mark.parametrize(
    ("text", "pair", "header"),
    [
        ("ID,pred\nr044_c1,x\n", ("044", "1", "r044_c1"), ("ID", "pred")),
        ("r44_c1,3\n", ("44", "1", "r44_c1"), ("Id", "Prediction")),
        ("Id\nr44_c1\n", ("44", "1", "r44_c1"), ("Id", "Prediction")),
        ("sid_pid,rating\n0_11,\n", ("0", "11", "0_11"), ("sid_pid", "rating")),
        ("0_11\n", ("0", "11", "0_11"), ("sid_pid", "rating")),
        ("sep=,\nann,up\n", ("ann", "up"), None),
        ("sid,pid\n0,11\n", ("0", "11"), None),
        ("id,rating,movie,user\n1,,11,0\n", ("0", "11", "1"), ("id", "rating")),
        ("who,what\n0,11\n", ("0", "11"), None),
    ],
)
def test_query_layouts(read, rows, text, pair, header):
    result = read(text, reader=read_pairs)
    assert (rows(result.pairs), result.kaggle_header) == ([pair], header)


def test_separators_in_the_ratings_need_a_header_or_the_option(read, rows):
    text = "1,2,a;b;c;d\n"
    assert rows(read("user,item,rating\n" + text, reader=read_pairs).pairs) == [("1", "2")]
    assert rows(read(text, reader=read_pairs, separator=",").pairs) == [("1", "2")]


def test_half_a_pair_is_refused(refusal):
    assert "line 1: the item" in refusal("ann,\nbob,up\n", reader=read_pairs)
    assert "line 3" in refusal("user,item\n1,2\n1,2,3\n", reader=read_pairs)


@pytest.mark.parametrize(
    "text",
    [
        'movieId,title,genres\n01,"""Up"", Léon",A|B\n2,Old,\n2,=1+1,C\n3,,\n',
        'name;id\n"""Up"", Léon";01\n=1+1;2\n',
        'id,movie\n01,"""Up"", Léon"\n2,=1+1\n',
        '01::"Up", Léon::A|B\n2::=1+1::C\n',
        '01|"""Up"", Léon"|1995|0\n2|=1+1|1996|1\n',
    ],
)
def test_titles(read, rows, text):
    titles = read(text.encode("latin-1"), reader=read_titles)
    assert rows(titles[["item", "title"]]) == [("01", '"Up", Léon'), ("2", "=1+1")]


@pytest.mark.parametrize(
    "text",
    [
        "010,4.5\n2,3\n",
        "item,rating\n010,1\n010,4.5\n2,3\n",
        "Score;Movie\n4,5;010\n3;2\n",
        "me,010,4.5\nme,2,3\n",
        "9::010::4.5::1500000000\n9::2::3::1500000000\n",
        "010,4.5,2024-01-01\n2,3,2024-01-01\n",
        "userId,movieId,rating\n9,010,4.5\n9,2,3\n",
        "r9_c010,4.5\nr9_c2,3\n",
    ],
)
def test_history(read, rows, text):
    assert rows(read(text, reader=read_history)) == [("010", 4.5), ("2", 3)]


def test_a_history_is_one_users_and_whole(read, rows, refusal):
    assert rows(read("1,5", reader=read_history)) == [("1", 5)]
    assert len(read("9,1,5\n9,2,5\n9,3,4\n9,4,1\n", reader=read_history)) == 4
    assert "2 users" in refusal("a,1,2\nb,1,2\n", reader=read_history)
    assert "line 1" in refusal("The Matrix,n/a\nUp,3\n", reader=read_history)


def test_frames_survive_storage(read, rows, tmp_path):
    result = read("007,NA,4,1500000000\n")
    for frame in (result.ratings, result.unrated, read("r1_c2\n", reader=read_pairs).pairs):
        write_table(frame, tmp_path / "t.parquet")
        assert rows(read_table(tmp_path / "t.parquet")) == rows(frame)


def test_a_kaggle_submission_keeps_header_and_ids(read, tmp_path):
    queries = read('"Id","Prediction"\n"r09_c1",3\n\n"r2_c1",3\n', reader=read_pairs)
    path = tmp_path / "out" / "submission.csv"
    Submission.of(queries.pairs, np.float32([3.3, 5]), queries.kaggle_header).save(path)
    assert path.read_text() == "Id,Prediction\nr09_c1,3.3\nr2_c1,5\n"


@pytest.mark.parametrize("kind", ["category", object, str])
def test_other_submissions_keep_ids_and_quote_only_where_needed(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(submission, "BLOCK_ROWS", 2)
    ids = ["=1+1", "007", "a,b", 'say "é"', "x\ny"]
    pairs = pd.DataFrame({"user": ids, "item": ids[::-1]}).astype(kind)
    Submission.of(pairs, np.arange(5) / 4, None).save(tmp_path / "s.csv")
    with (tmp_path / "s.csv").open(encoding="utf-8", newline="") as file:
        header, *body = csv.reader(file)
    assert header == ["user", "item", "prediction"]
    assert [(u, i, float(p)) for u, i, p in body] == [(ids[n], ids[4 - n], n / 4) for n in range(5)]
    assert b'\n=1+1,"x\ny",0\n007,' in (tmp_path / "s.csv").read_bytes()


@pytest.mark.parametrize("predictions", [[np.nan], [1.0, 2.0]])
def test_unusable_predictions_write_nothing(tmp_path, predictions):
    pairs = pd.DataFrame({"user": ["a"], "item": ["b"]})
    with pytest.raises(BlendrecError, match="finite prediction"):
        Submission.of(pairs, np.array(predictions), None).save(tmp_path / "s.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("cil/data_train.csv.zip", (1_176_952, 10_000, 1_000, 1, 5)),
        ("ml-latest-small/ml-latest-small.zip", (100_836, 610, 9_724, 0.5, 5)),
        ("movietweetings/ratings.dat", (100_000, 16_554, 10_506, 0, 10)),
    ],
)
def test_real_ratings(real_data, name, facts):
    summary = read_ratings(real_data / name).summary
    assert (summary.ratings, summary.users, summary.items, summary.min, summary.max) == facts


def test_real_queries_and_titles(real_data, rows):
    queries = read_pairs(real_data / "cil/sampleSubmission.csv.zip")
    assert (len(queries.pairs), queries.kaggle_header) == (1_176_952, ("Id", "Prediction"))
    titles = read_titles(real_data / "ml-latest-small/ml-latest-small.zip")
    assert (len(titles), rows(titles)[0]) == (9_742, ("1", "Toy Story (1995)"))
    assert rows(read_titles(real_data / "movietweetings/movies.dat"))[1] == (
        "0004936",
        "The Bank (1915)",
    )


@pytest.mark.parametrize(
    "text",
    [
        "11,1991,Up\n12,NULL,1917\n",
        "11;1 991;Up\n12;1 992;1917\n",
        "11|01-Jan-1995|Up\n12|01-Feb-1996|1917\n",
        "item_id:token\trelease_year:token\tmovie_title:token_seq\n11\t1991\tUp\n12\t1992\t1917\n",
    ],
)
def test_years_are_not_titles(read, rows, text):
    assert rows(read(text, reader=read_titles)) == [("11", "Up"), ("12", "1917")]


def test_a_bare_comma_in_a_title_is_named(refusal):
    message = refusal("11,1991,Up\n12,1992,Heat\n13,1993,Me, Myself\n", reader=read_titles)
    assert "line 3" in message
    assert "unquoted comma" in message


def test_films_that_share_a_title_are_reported(read, rows, caplog):
    diary = "Date,Name,Year,Rating\n2023-01-04,Dune,1984,2\n2023-02-04,Dune,2021,5\n"
    assert rows(read(diary, reader=read_history)) == [("Dune", 5)]
    assert "line 3: 'Dune' of 2021 shares its title" in caplog.text
    assert "line 2: 'Dune' is listed more than once" in caplog.text
    caplog.clear()
    read("user,title,year,rating\nann,Dune,1984,2\nbob,Dune,1984,5\n")
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "names", "written"),
    [
        ("ID,User-ID,Book-ID\nT0,1,2\n007,1,3\n", {}, "ID,prediction\nT0,1\n007,2\n"),
        ("user,item,row_id\n1,2,0\n1,3,1\n", {"rating": "Note"}, "row_id,Note\n0,1\n1,2\n"),
        ("id,user,item,stars\n0,1,2,\n1,1,3,\n", {"rating": "Note"}, "id,stars\n0,1\n1,2\n"),
        ("id,user,item\n0,1,2\n0,1,3\n", {}, "user,item,prediction\n1,2,1\n1,3,2\n"),
    ],
)
def test_a_submission_keeps_row_ids(save, tmp_path, text, names, written):
    queries = read_pairs(save(text), conventions=Conventions(names=names))
    Submission.of(queries.pairs, np.float32([1, 2]), queries.kaggle_header).save(tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text() == written
    assert not is_kaggle_layout(save(text))


def test_row_ids_may_be_skipped_and_a_frames_are_never_read(read, rows):
    frame = pd.DataFrame({"id": [b"a", b"\xff"], "user": [1, 1], "item": [2, 3]})
    assert rows(read(frame, reader=read_pairs).pairs) == [("1", "2"), ("1", "3")]
    assert read(frame.to_parquet(), reader=read_pairs).pairs["id"].is_unique
    assert read("id,user,item\n0,1,2\n", reader=read_pairs, skip_columns="id").kaggle_header is None

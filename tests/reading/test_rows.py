"""Times, repeats, unrated rows, the summary and refusals."""

import gzip
import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from blendrec.reading.options import FileOptions

HEADER = "user,item,rating\n"
TIMED = "user;item;rating;date\n"
FEB_1, FEB_13 = 1706745600, 1707782400


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FEB_1, FEB_13),
        (FEB_1 * 1000, FEB_13 * 10**9),
        ("2024-02-01", "2024-02-13 00:00:00"),
        ("2024-02-01T00:00:00Z", "2024-02-13T05:30:00+05:30"),
        ("2024-02-01", FEB_13),
        (20240201, 20240213),
        (20240201000000, 20240213000000),
        ("01/02/2024", "13/02/2024 00:00"),
        ("2/1/24", "2/13/24"),
        ("01.02.2024", "2024/02/13"),
        ("1 Feb 2024", "February 13, 2024"),
    ],
)
def test_times_are_seconds_since_1970(read, first, second):
    ratings = read(f"{TIMED}a;b;1;{first}\n\na;c;1;{second}\n").ratings
    assert list(ratings.timestamp) == [FEB_1, FEB_13]


def test_a_doubtful_date_needs_the_option(read, refusal):
    text = TIMED + "a;b;1;01/02/2024\n"
    assert "line 2: the date '01/02/2024'" in refusal(text)
    assert read(text, day_first=True).ratings.timestamp[0] == FEB_1
    assert read(text, day_first=False).ratings.timestamp[0] == FEB_1 - 30 * 86400
    assert "timestamp" not in read(text, timestamp_column="none").ratings


def test_the_latest_repeat_wins_and_else_the_last(read, rows):
    result = read(TIMED + "a;x;1;30\nb;x;2;10\na;x;3;20\nb;x;4;10\nc;x;5;10\n")
    assert rows(result.ratings) == [("a", "x", 1, 30), ("b", "x", 4, 10), ("c", "x", 5, 10)]
    assert result.summary.duplicates == 2
    assert rows(read(HEADER + "a,x,1\nb,x,2\na,x,3\n").ratings) == [("b", "x", 2), ("a", "x", 3)]


def test_zero_is_a_rating_unless_an_option_says_otherwise(read, rows):
    text = HEADER + "a,x,0\nb,y,5\nb,y,0\nc,y,0.0\na,x,0\n"
    assert rows(read(text).ratings) == [("b", "y", 0), ("c", "y", 0), ("a", "x", 0)]
    result = read(text, zero_is_unrated=True)
    assert rows(result.ratings) == [("b", "y", 5)]
    assert rows(result.unrated) == [("c", "y"), ("a", "x")]
    assert list(result.ratings.user.cat.categories) == ["b"]


def test_marked_rows_become_interactions(read, rows):
    result = read(HEADER + "a,x,?\nb,x,\nc,x,-1.0\nd,x,2\n", missing=["?", "", -1])
    assert rows(result.unrated) == [("a", "x"), ("b", "x"), ("c", "x")]


def test_the_summary_accounts_for_every_line(read):
    text = "My ratings\n" + HEADER + "a,x,1\n,,\na,x,2\nb,x,0\nb,y\nc,y,bad\nc,z,4\n"
    summary = read(text, zero_is_unrated=True, skip_bad_rows=True).summary
    facts = json.loads(json.dumps(summary.as_json()))
    right = {"ratings": 2, "users": 2, "items": 2, "min": 2, "max": 4, "mean": 3}
    right |= {"duplicates": 1, "unrated": 1, "scale": {"2": 1, "4": 1}}
    right |= {"skipped": {"above the table": 1, "broken": 2, "empty": 1}}
    assert {key: facts[key] for key in right} == right
    assert "skipped line 8: the rating 'bad'" in summary.text()
    assert "Skipped rows: 1 above the table, 2 broken, 1 empty." in summary.brief()


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        (HEADER + "1,2,3\n\n1,3,good\n", ["line 4", "'good'", "`missing`"]),
        ("Title\r\n" + HEADER + '"a\nb",2,3\n1,3,nan\n', ["line 5", "'nan'"]),
        (HEADER + "1,2,1e999\n", ["line 2", "'1e999'"]),
        (HEADER + "1,2,\n", ["line 2", "is empty", "`missing`"]),
        (HEADER + ",2,3\n", ["line 2", "user", "is empty"]),
        (HEADER + "1,2,3\n1,3\n", ["line 3", "'1,3' has 2 fields", "`separator`"]),
        (HEADER + "1,2,4,5\n", ["line 2", "'1,2,4,5' has 4 fields"]),
        ("1,2\n1,3,4\n2,3,4\n", ["line 1", "has 2 fields"]),
        ("1,2,abc\n1,3,4\n", ["line 1", "'abc'", "`header`"]),
        ("ann,up,n/a\nbob,heat,4\n", ["line 1", "'n/a'"]),
        ("ann,up,five\nann,heat,4\n", ["line 1", "'five'"]),
        ("1,2,3\n" + HEADER + "1,3,4\n", ["line 2", "'rating'"]),
        (HEADER + '1,"a,3\n2,b,4\n3,c",5\n', ["line 2", "runs over several rows", "`quoting`"]),
        ('user,item,rating,text\n1,2,3,"a\n2,3,4,b\n', ["line 2", "not closed", "`quoting`"]),
        ("Id,Prediction\nr1_c1,3\nr1c2,4\nr1_c3,4\n", ["line 3", "'r1c2'"]),
        ("Id,Prediction\nr1_c1,3\nr1_c2_c3,4\n", ["line 3", "'r1_c2_c3'"]),
        ("user;item;rating\n1;2;1,234\n", ["line 2", "'1,234'", "`decimal`"]),
        (TIMED + "a;b;1;soon\n", ["line 2", "'soon'", "`timestamp_column`"]),
        (TIMED + "a;b;1;13/1/2024\na;c;1;1/14/2024\n", ["line 3", "'1/14/2024'", "`day_first`"]),
        ("1,2,1500000000,4\n", ["line 1", "`rating_column`"]),
        ("userId,movieId,bookId,rating\n1,2,3,4\n", ["'movieId' and 'bookId'", "`item_column`"]),
        ("1~2~3\n", ["'1~2~3'", "`separator`"]),
        (HEADER, ["no rows"]),
        ("\n", ["empty"]),
        ("", ["empty"]),
        (gzip.compress(HEADER.encode(), mtime=0)[:-9], ["cannot read"]),
        (b"PK\x03\x04 cut short", ["cannot read"]),
        (b"PAR1\0 cut short", ["cannot read"]),
        (bytes(range(256)), ["`encoding`"]),
    ],
)
def test_a_refusal_names_the_file_line_value_and_option(refusal, content, parts):
    message = refusal(content)
    assert [part for part in ["it's a file.csv", *parts] if part not in message] == []


def test_wrong_options_and_paths(refusal, triples, tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "`item_column` is 'film'" in refusal(HEADER + "1,2,3\n", item_column="film")
    assert "line 2" in refusal(HEADER.encode() + b"\xe9,2,3\n", encoding="utf-8")
    assert "no row has a rating" in refusal(HEADER + "1,2,0\n", zero_is_unrated=True)
    assert triples("user;item;rating\n1;2;1,234\n", decimal=",") == [("1", "2", 1.234)]
    with pytest.raises(ValidationError, match="not a text encoding"):
        FileOptions(encoding="klingon")


def test_lines_are_counted_across_blocks(refusal):
    text = HEADER + ("1,2,3" + " " * 95 + "\n") * 100_000 + "1,2,x\n"
    assert "line 100002:" in refusal(text)


def test_options_are_described_and_light_to_import():
    assert all(field.description for field in FileOptions.model_fields.values())
    light = "blendrec.reading.options, blendrec.reading.conventions, blendrec.reading.parts"
    code = f"import sys, {light}; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

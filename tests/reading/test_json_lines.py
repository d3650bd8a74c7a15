import json

import pytest

from blendrec.reading.pairs import read_pairs


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


REVIEWS = lines(
    {"reviewerID": "007", "asin": "2024-01-01", "overall": 4.5, "helpful": [1, 2], "ts": 5},
    {"overall": 3, "asin": "2024-01-02", "reviewerID": "é", "style": {"a": "b,c"}, "ts": 6},
)
RIGHT = [("007", "2024-01-01", 4.5, 5), ("é", "2024-01-02", 3, 6)]


@pytest.mark.parametrize(
    "content",
    [REVIEWS, REVIEWS.rstrip(), REVIEWS.replace("\n", "\r\n\r\n"), REVIEWS.encode("utf-16")],
)
def test_keys_are_columns(read, rows, content):
    assert rows(read(content).ratings) == RIGHT
    assert rows(read(content, reader=read_pairs).pairs) == [row[:2] for row in RIGHT]


@pytest.mark.parametrize("late", [76561190000000501, 2**64 + 1, "0012"])
def test_ids_stay_exact_whatever_comes_late(triples, late):
    records = [{"user": user, "item": 1, "rating": 3} for user in [*range(200), late]]
    assert triples(lines(*records))[-2:] == [("199", "1", 3), (str(late), "1", 3)]


def test_half_a_character_stays_escaped(triples):
    assert triples(lines({"user": "a\ud800", "item": 1, "rating": 3})) == [("a\\ud800", "1", 3)]


def test_broken_lines_are_named_or_counted(read, refusal):
    good = lines({"user": 1, "item": 2, "rating": 3})
    assert "line 3: '{\"user\": 1' is not a JSON object" in refusal(good + '\n{"user": 1\n')
    assert "line 2: the item in 'item' is empty" in refusal(good + lines({"user": 1, "rating": 3}))
    assert read(good + "oops\n", skip_bad_rows=True).summary.skipped == {"broken": 1}


@pytest.mark.parametrize("indent", [None, 2])
def test_one_json_document_is_told_from_json_lines(refusal, indent):
    assert "JSON Lines has one on each line" in refusal(json.dumps([{"user": 1}], indent=indent))

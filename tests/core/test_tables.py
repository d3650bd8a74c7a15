"""Ids and tables, in memory and on disk."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from awkward import AWKWARD, guarded

from blendrec import BlendrecError
from blendrec.data.ids import Ids
from blendrec.data.matching import check_file, ids_of
from blendrec.storage import parquet, spreadsheets
from blendrec.synthetic import synthetic_ratings


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_text_stays_text_in_a_spreadsheet(dtype, monkeypatch):
    monkeypatch.setattr(spreadsheets, "CSV_BLOCK", 4)
    frame = pd.DataFrame({"=name": pd.Series(AWKWARD, dtype=dtype), "score": -1.5})
    expected = [["'=name", "score"], *([guarded(text), "-1.5"] for text in AWKWARD)]
    assert rows(spreadsheets.csv_text(frame)) == expected


@pytest.mark.parametrize("text", [" =1", "\t1", "\r=1", "\n=1", "-", "-1\n=2"])
def test_a_formula_cannot_hide_behind_white_space(text):
    assert rows(spreadsheets.csv_text(pd.DataFrame({"a": [text]}), header=False)) == [[f"'{text}"]]


def test_gaps_numbers_and_blocks(tmp_path):
    frame = pd.DataFrame({"a": ["x", None], "b": [np.nan, 1e6 + 0.5], "c": [-1, 2**40], "d": None})
    spreadsheets.write_csv([frame[:0], frame, frame[1:]], tmp_path / "t.csv")
    last = ",1000000.5,1099511627776,\n"
    assert (tmp_path / "t.csv").read_text() == "a,b,c,d\nx,,-1,\n" + 2 * last


def test_parquet_keeps_ids_exactly(tmp_path):
    ids = Ids.among(pd.Series(AWKWARD))
    frame = pd.DataFrame({"user": AWKWARD, "item": ids.spell(ids.indices(pd.Series(AWKWARD)))})
    parquet.write_table(frame, tmp_path / "t")
    for table in parquet.read_table(tmp_path / "t"), pd.read_parquet(tmp_path / "t"):
        assert list(table["user"]) == list(table["item"]) == AWKWARD


def pairs(users, items):
    table = pd.MultiIndex.from_product([users, items], names=["user", "item"]).to_frame(index=False)
    return table.astype("str")


@pytest.mark.parametrize(
    ("users", "items"),
    [(["new"], [1]), (range(100, 115), range(8)), (range(90), [1]), (range(50), ["new", "next"])],
)
def test_a_few_new_users_or_items_are_welcome(users, items, caplog):
    caplog.set_level("INFO", "blendrec")
    check_file("q.csv", pairs(users, items), ids_of(pairs(range(50), range(8))))
    assert "have a user or an item with no rating" in caplog.text


@pytest.mark.parametrize(
    ("users", "items", "side"),
    [
        (["u1"], ["i1"], "user"),
        ([f"u{n}" for n in range(30)], [1], "user"),
        ([1], list("abcde"), "item"),
    ],
)
def test_ids_that_do_not_match_are_refused(users, items, side):
    with pytest.raises(BlendrecError, match=f"q.csv: 100% of its rows have {side}s"):
        check_file("q.csv", pairs(users, items), ids_of(pairs(range(50), range(8))))


def test_synthetic_ratings_are_seeded_distinct_and_skewed():
    frame = synthetic_ratings(300, 100, 4000)
    assert frame.equals(synthetic_ratings(300, 100, 4000)) and frame.attrs["synthetic"]
    assert not frame.equals(synthetic_ratings(300, 100, 4000, seed=1))
    assert len(frame.drop_duplicates(["user", "item"])) == 4000
    assert set(frame["rating"]) == {1, 2, 3, 4, 5}
    counts = frame["item"].value_counts()
    assert counts.max() > 4 * counts.median()
    assert counts.corr(frame.groupby("item")["rating"].mean(), method="spearman") > 0.15
    with pytest.raises(BlendrecError, match="60%"):
        synthetic_ratings(3, 3, 9)

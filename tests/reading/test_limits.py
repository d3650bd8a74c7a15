import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from blendrec.reading import limits

HEADER = "user,item,rating\n"
REPEATS = (HEADER + "1,2,3\n" * 100_000).encode()


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings", content)
    return buffer.getvalue()


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 100_000)


@pytest.mark.parametrize(
    "pack", [gzip.compress, zipped, lambda content: zipped(gzip.compress(content))]
)
def test_what_expands_too_much_is_refused(read, refusal, small_limit, pack):
    assert "over 100 times its size" in refusal(pack(REPEATS))
    varied = "".join(f"{n},{n * n % 9973},3\n" for n in range(20_000))
    assert read(pack(varied.encode())).summary.ratings == 20_000


def test_parts_share_one_limit(refusal, save, small_limit, tmp_path):
    for number in range(3):
        save(gzip.compress(REPEATS[: len(HEADER) + 60_000]), f"part-{number}")
    assert "over 100 times its size" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("rows", "user"), [(500_000, 1), (1000, "a" * 10_000)], ids=["rows", "text"]
)
def test_parquet_that_expands_too_much_is_refused(refusal, small_limit, rows, user):
    frame = pd.DataFrame({"user": user, "item": 2, "rating": np.ones(rows)})
    assert "over 100 times its size" in refusal(frame.to_parquet(compression="zstd"))


def test_size_and_nesting(triples, refusal, monkeypatch):
    thrice = zipped(gzip.compress(zipped("1,2,3")))
    assert triples(thrice) == [("1", "2", 3)]
    assert "packed over 3 times" in refusal(gzip.compress(thrice))
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    for content in (REPEATS, gzip.compress(REPEATS)):
        assert "GB, which is the limit" in refusal(content)


def test_long_lines(triples, refusal):
    user = "a" * 200_000
    assert triples(f"{HEADER}{user},2,3\n") == [(user, "2", 3)]
    assert "line 2: it is longer than 5 MB" in refusal(HEADER + "a" * 5_000_001)
    assert len(triples(("1,2,3" + " " * 94 + "\r") * 60_000, layout="long")) == 1


def test_columns(refusal):
    assert "65,001 columns, and the limit is 65,000" in refusal("user,item" + ",1" * 64_999)
    assert "65,001 columns" in refusal(pd.DataFrame(np.ones((1, 65_001))))


def test_workbooks(refusal, small_limit, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "r.xlsx"
    book.active.append([1, 2, 3])
    book.active["XFD9000"] = 1
    book.save(path)
    assert "Cell limit exceeded" in refusal(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 5_000_000)
    assert "over 100 times its size" in refusal(path)

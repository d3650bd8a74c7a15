from datetime import datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RIGHT = [("12", "007", 4.1), ("9780132793040", "NA", 3.0)]
FRAME = pd.DataFrame(
    {"Rating": [4.1, 3], "userId": [12, 9780132793040], "movieId": ["007", "NA"]}, index=[5, 2]
)


@pytest.mark.parametrize(
    "types",
    [
        {},
        {"userId": float, "Rating": "float32"},
        {"userId": "category", "movieId": "category", "Rating": str},
        {"userId": "Int64", "movieId": object},
    ],
)
def test_frames_parquet_and_sheets_agree_on_ids(triples, tmp_path, types):
    frame = FRAME.astype(types)
    frame.to_parquet(tmp_path / "r.parquet")
    assert triples(frame) == triples(tmp_path / "r.parquet") == RIGHT
    frame.assign(Rating=FRAME.Rating).to_excel(tmp_path / "r.xlsx", index=False)
    assert triples(tmp_path / "r.xlsx") == RIGHT


def test_other_shapes_of_frame(triples):
    assert triples(FRAME.set_index(["userId", "movieId"])) == RIGHT
    assert triples(pd.DataFrame(RIGHT)) == RIGHT
    assert triples(FRAME.assign(userId=[12.0, "9780132793040"])) == RIGHT
    assert triples(FRAME.assign(userId=[Decimal("12.00"), Decimal(9780132793040)])) == RIGHT
    assert triples(pd.DataFrame({"Id": ["r1_c2"], "Prediction": [3]})) == [("1", "2", 3)]


def test_the_result_has_the_promised_types_and_leaves_the_input_alone(read):
    given = FRAME.copy()
    ratings = read(given).ratings
    assert given.equals(FRAME)
    assert ratings.dtypes.astype(str).to_dict() == {
        "user": "category",
        "item": "category",
        "rating": "float64",
    }
    assert list(ratings.index) == [0, 1]


def test_frames_get_the_same_checks(refusal):
    assert "row 2: the rating in 'Rating' is empty" in refusal(FRAME.assign(Rating=[1, None]))
    assert "row 1: the user in 'userId' is empty" in refusal(FRAME.assign(userId=[None, 1]))
    assert "'inf'" in refusal(FRAME.assign(Rating=[1, float("inf")]))
    assert "no rows" in refusal(FRAME[:0])


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_typed_times(read, unit):
    times = pd.to_datetime(["1970-01-02", "2001-09-09 01:46:40"], format="ISO8601").as_unit(unit)
    for column in (times, times.tz_localize("UTC").tz_convert("Asia/Tokyo")):
        assert list(read(FRAME.assign(date=column)).ratings.timestamp) == [86400, 10**9]
    assert read(FRAME.assign(date=times.date)).ratings.timestamp[0] == 86400


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_is_found_among_notes_with_a_title_and_a_margin(read, rows, refusal, tmp_path):
    table = [
        [None, "Survey"],
        [],
        [None, "user", "item", "score", "date"],
        [None, 1, 2.0, 4.5, datetime(1970, 1, 2)],
    ]
    path = workbook(tmp_path / "a.xlsx", Notes=[["by", "Ann"]], Data=table)
    assert rows(read(path).ratings) == [("1", "2", 4.5, 86400)]
    path = workbook(tmp_path / "b.xlsx", A=table, B=[*table, [None, 1, 3, "good", 0]])
    assert "`sheet` to one of ['A', 'B']" in refusal(path)
    assert "(sheet B), row 5: the rating 'good'" in refusal(path, sheet="B")


@pytest.mark.parametrize(
    "types",
    [
        {"user": pa.string_view(), "rating": pa.float16()},
        {"user": pa.decimal128(38, 18)},
        {"user": pa.binary(), "item": pa.uint8()},
    ],
)
def test_rarer_arrow_types(triples, tmp_path, types):
    right = [("0", "1", 4.5), ("12", "2", 3)]
    columns = {"user": ["0", "12"], "item": [1, 2], "rating": [4.5, 3]}
    table = pa.table(columns)
    table = table.cast(pa.schema({f.name: types.get(f.name, f.type) for f in table.schema}))
    pq.write_table(table, tmp_path / "r.parquet")
    assert triples(tmp_path / "r.parquet") == right
    assert triples(table.to_pandas(types_mapper=pd.ArrowDtype)) == right
    assert triples(table.to_pandas()) == right


def test_ids_that_lost_digits_as_floats_are_refused(refusal, tmp_path):
    steam = FRAME.assign(userId=[12, 76561190000000501.0])
    steam.to_excel(tmp_path / "r.xlsx", index=False)
    for source in (
        steam,
        steam.to_parquet(),
        steam.to_csv(index=False),
        tmp_path / "r.xlsx",
        FRAME.assign(userId=[12, 2**24 + 1]).astype({"userId": "float32"}),
        "user,item,rating\n1,9.78013E+12,3\n",
    ):
        assert "has lost digits" in refusal(source)


@pytest.mark.parametrize("blank", ["", " ", None, float("nan"), pd.NaT])
def test_a_blank_time_column_is_no_time_column(read, blank):
    frame = FRAME.assign(date=blank)
    for source in (frame, frame.to_parquet(), frame.to_csv(index=False)):
        assert list(read(source).ratings) == ["user", "item", "rating"]

import pandas as pd
import pytest

from blendrec.reading.pairs import read_pairs
from blendrec.reading.parts import files_of


def test_a_folder_stands_for_its_data_files(tmp_path):
    (tmp_path / "_temporary").mkdir()
    for name in ("b.csv", "a.csv", "_SUCCESS", ".a.csv.crc", "a.crc", "_temporary/c.csv"):
        (tmp_path / name).touch()
    assert files_of(tmp_path) == [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert files_of(tmp_path / "a.csv") == [tmp_path / "a.csv"]


TABLE = pd.DataFrame({"user": ["07", "8", "9"], "item": [1, 2, 3], "rating": [4, 2.5, 1]})
RIGHT = [("07", "1", 4), ("8", "2", 2.5), ("9", "3", 1)]
WRITERS = {
    "csv": lambda part, path: part.to_csv(path, index=False),
    "csv.gz": lambda part, path: part.to_csv(path, index=False, sep=";"),
    "parquet": lambda part, path: part.to_parquet(path),
    "json": lambda part, path: part.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_parts_are_one_table(triples, tmp_path, kind):
    turned = TABLE[2:].astype({"item": str})[["item", "rating", "user"]]
    for number, part in enumerate([TABLE[:0], TABLE[:2], TABLE[:0], turned]):
        WRITERS[kind](part, tmp_path / f"part-{number}.{kind}")
    (tmp_path / "_SUCCESS").touch()
    assert triples(tmp_path) == RIGHT


def test_parts_without_headers(triples, save, tmp_path):
    for number, text in enumerate(["", "07,1,4\n", "8,2,2.5\n9,3,1"]):
        save(text, f"part-{number}")
    assert triples(tmp_path) == RIGHT


def test_a_refusal_names_the_part_and_its_own_line(refusal, save, tmp_path):
    assert "has no data" in refusal(tmp_path)
    save("user,item,rating\n1,2,3\n1,3,4\n", "part-0.csv")
    save("user,item,rating\n2,2,3\n2,3,good\n", "part-1.csv")
    assert "part-1.csv, line 3: the rating 'good'" in refusal(tmp_path)
    save("item,title\n2,Up\n", "part-1.csv")
    assert "part-1.csv: its columns are not those of the other parts" in refusal(tmp_path)


def test_files_that_are_not_parts_are_not_joined(refusal, save, tmp_path):
    for name in ("train.csv", "test.csv"):
        save("user,item,rating\n1,2,3\n", name)
    assert "'test.csv' has no number" in refusal(tmp_path)


@pytest.mark.parametrize("header", ["user,item,rating", "user,item"])
def test_parts_that_were_joined_with_their_headers(read, rows, header):
    line = ",".join("123"[: header.count(",") + 1])
    result = read(f"{header}\n{line}\n" * 2, reader=read_pairs)
    assert (rows(result.pairs), result.skipped) == ([("1", "2")] * 2, {"repeated header": 1})


def test_a_path_may_start_at_home(save, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    save("1,2\n", "pairs.csv")
    assert len(read_pairs("~/pairs.csv").pairs) == 1

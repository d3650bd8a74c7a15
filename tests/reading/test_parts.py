from blendrec.reading.parts import files_of


def test_a_folder_stands_for_its_data_files(tmp_path):
    (tmp_path / "_temporary").mkdir()
    for name in ("b.csv", "a.csv", "_SUCCESS", ".a.csv.crc", "a.crc", "_temporary/c.csv"):
        (tmp_path / name).touch()
    assert files_of(tmp_path) == [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert files_of(tmp_path / "a.csv") == [tmp_path / "a.csv"]

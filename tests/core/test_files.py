import os
import subprocess
import sys

import pytest

from blendrec.storage.files import atomic


def write_folder(path, text):
    with atomic(path) as partial:
        partial.mkdir()
        for name in "ab":
            (partial / name).write_text(text)


def texts_in(folder):
    return [path.read_text() for path in folder.rglob("*") if path.is_file()]


def test_overlapping_writers_both_succeed_and_the_last_wins(tmp_path):
    with atomic(tmp_path / "x") as slow:
        slow.write_text("slow")
        with atomic(tmp_path / "x") as quick:
            quick.write_text("quick")
    assert texts_in(tmp_path) == ["slow"]


def test_an_interrupted_folder_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "x") as partial:
        write_folder(partial, "half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_the_next_writer_clears_what_a_killed_one_left(tmp_path):
    code = "import os; from blendrec.storage.files import atomic\n"
    code += "with atomic('x') as partial: partial.write_text('half'); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert texts_in(tmp_path) == ["half"]
    with atomic(tmp_path / "x") as partial:
        partial.write_text("whole")
    assert texts_in(tmp_path) == ["whole"]


def test_a_writer_on_another_machine_is_given_a_day(tmp_path):
    recent, stale = (tmp_path / f".partial.00000000.9999999.{digit * 8}.x" for digit in "ab")
    recent.touch()
    stale.touch()
    os.utime(stale, (1e9, 1e9))
    write_folder(tmp_path / "x", "new")
    assert recent.exists() and not stale.exists()

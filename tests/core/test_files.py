import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def test_racing_writers_leave_one_whole_folder(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_folder(tmp_path / "x", str(n)), range(300)))
    first, second = texts_in(tmp_path)
    assert first == second


@pytest.mark.parametrize("renames", [1, 2, 3])
def test_ctrl_c_at_any_step_leaves_the_old_folder(renames, tmp_path, monkeypatch):
    write_folder(tmp_path / "x", "old")
    rename, calls = Path.rename, []

    def interrupted(path, target):
        calls.append(path)
        if len(calls) == renames:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path / "x", "new")
    assert texts_in(tmp_path) == texts_in(tmp_path / "x") == ["old", "old"]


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

"""Kernels in a small copy of the package that cannot be written, as in a container.

Permissions do not stop root, so a file stands where each unwritable folder would be made.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import blendrec
from blendrec.runtime import numba_cache

HELPER = "from blendrec.kernels import inline\n@inline\ndef value():\n    return {}\n"
USER = """from blendrec.kernels import kernel
from blendrec.kernels.helper import value
@kernel
def answer():
    return value()
print(answer(), sum(answer.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "site/blendrec"
    for name in "runtime/numba_cache.py", "kernels/__init__.py":
        (package / name).parent.mkdir(parents=True)
        shutil.copy(Path(blendrec.__file__).parent / name, package / name)
    (package / "user.py").write_text(USER)
    for name in "__init__.py", "__pycache__", "kernels/__pycache__", "runtime/__pycache__":
        (package / name).touch()
    (tmp_path / "temp").mkdir()
    return package


def answer_and_hits(package, value):
    top = package.parents[1]
    (package / "kernels/helper.py").write_text(HELPER.format(value))
    env = {"PYTHONPATH": package.parent, "HOME": top / "home", "TMPDIR": top / "temp"}
    command = [sys.executable, "-c", "import blendrec.user"]
    return tuple(map(int, subprocess.check_output(command, env=env, cwd=top).split()))


@pytest.mark.parametrize("cache", ["home", "temp"])
def test_kernels_are_cached_elsewhere_and_an_upgrade_runs_new_code(install, tmp_path, cache):
    if cache == "temp":
        (tmp_path / "home").touch()
    assert [answer_and_hits(install, value) for value in (1, 1, 2)] == [(1, 0), (1, 1), (2, 0)]
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbi")} == {cache}


def test_with_nowhere_to_write_kernels_run_uncached(install, tmp_path):
    (tmp_path / "home").touch()
    (tmp_path / f"temp/blendrec-{os.getuid()}").touch()
    assert answer_and_hits(install, 1) == (1, 0)


@pytest.mark.parametrize("flaw", [None, "owner", "mode", "link"])
def test_without_a_home_only_a_private_temp_folder_is_used(flaw, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(numba_cache._config, "CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.delenv(name, raising=False)
    if flaw == "owner":
        monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    folder = tmp_path / f"blendrec-{os.getuid()}"
    if flaw == "link":
        folder.symlink_to(tmp_path)
    else:
        folder.mkdir()
        folder.chmod(0o777 if flaw == "mode" else 0o700)
    assert numba_cache._folder.__wrapped__() == (None if flaw else folder / "numba")
    assert set(tmp_path.iterdir()) == {tmp_path / "file", folder}

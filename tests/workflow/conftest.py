import shutil
import site
import sys
import venv
from pathlib import Path

import pytest
from finished import small_copy
from project import copy_tree, run

from blendrec.config import WORKFLOW

OFFLINE = "--quiet", "--no-deps", "--no-build-isolation", "--no-index"


@pytest.fixture
def small(tmp_path_factory, tmp_path):
    return small_copy(tmp_path_factory, tmp_path / "work")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built by pip from a git URL."""
    tree, out = copy_tree(tmp_path_factory.mktemp("tree")), tmp_path_factory.mktemp("dist")
    shutil.copy(WORKFLOW / ".gitignore", tree)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in ["init"], ["add", "."], [*identity, "commit", "--message", "Test"]:
        run("git", *words, cwd=tree)
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", out, f"git+{tree.as_uri()}")
    shutil.rmtree(tree)
    return next(out.glob("*.whl"))


@pytest.fixture(scope="module")
def home(wheel, tmp_path_factory):
    """A Python with the wheel installed, beside the libraries of the one that runs the tests."""
    home = tmp_path_factory.mktemp("installed") / "my python"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)  # It would go before the install.
        venv.create(home, symlinks=True)
        # A path in a .pth file lends the libraries, and not the editable install among them.
        (packages,) = home.glob("lib/python*/site-packages")
        run(
            sys.executable,
            "-m",
            "pip",
            "--python",
            home / "bin/python",
            "install",
            "--no-deps",
            wheel,
        )
        (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
        where = run(home / "bin/python", "-c", "from blendrec.config import *; print(WORKFLOW)")
        assert Path(where.strip()) == packages / "blendrec/shipped"
        yield home

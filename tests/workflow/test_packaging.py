"""blendrec installed on its own, beside the libraries of the Python that runs the tests."""

import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from project import BIASES_ONLY, copy_tree

from blendrec.config import WORKFLOW
from blendrec.synthetic import write_synthetic

AWKWARD = """a b 'c' "d" {e} $HOME é中"""
OFFLINE = "--quiet", "--no-deps", "--no-build-isolation", "--no-index"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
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


def test_the_wheel_holds_the_whole_workflow(wheel):
    shipped = set(zipfile.ZipFile(wheel).namelist())
    for folder in "workflow", "envs", "presets", "profiles":
        for path in (WORKFLOW / folder).rglob("*.*"):
            if "__pycache__" not in path.parts:
                assert f"blendrec/shipped/{path.relative_to(WORKFLOW)}" in shipped


def test_the_installed_command_does_the_main_job_among_awkward_paths(wheel, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It would go before the install.
    home = tmp_path / "my python"
    venv.create(home, symlinks=True)
    # A path in a .pth file lends the libraries, and not the editable install among them.
    (packages,) = home.glob("lib/python*/site-packages")
    run(sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-deps", wheel)
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    where = run(home / "bin/python", "-c", "from blendrec.config import *; print(WORKFLOW)")
    assert Path(where.strip()) == packages / "blendrec/shipped"

    data = tmp_path / f"in {AWKWARD}"
    write_synthetic(data, users=200, items=60, ratings=3000, queries=600)
    ratings = (data / "synthetic_ratings.csv").rename(data / f"{AWKWARD}.csv")
    queries, titles = data / "synthetic_queries.csv", data / "{titles}.csv"
    titles.write_text("item,title\n" + "".join(f"{n},Film {n}\n" for n in range(1, 61)))
    (data / "quick.yaml").write_text(yaml.safe_dump(BIASES_ONLY))
    words = "--queries", queries, "--items", titles, "--config", "quick.yaml", "--out", AWKWARD
    printed = run(home / "bin/blendrec", "run", ratings.name, *words, cwd=data)

    results = data / AWKWARD / "results"
    assert pd.read_csv(results / "submission.csv")["Id"].equals(pd.read_csv(queries)["Id"])
    assert "Film " in (results / "recommendations.csv").read_text()
    assert "3,000 ratings" in printed and "RMSE" in printed
    assert not any(word in printed for word in ("Select jobs", "DAG", "profile", "rule "))


@pytest.mark.parametrize("theirs", ["results/submission.csv", "data/synthetic_ratings.csv"])
def test_the_demo_keeps_clear_of_other_work(theirs, tmp_path):
    for path in tmp_path / theirs, tmp_path / "demo" / theirs:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    command = [sys.executable, WORKFLOW / "scripts/demo.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "hold other work" in done.stderr
    assert [x.read_text() for x in tmp_path.rglob("*") if x.is_file()] == ["mine", "mine"]

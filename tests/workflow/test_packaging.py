"""blendrec installed on its own."""

import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml
from project import BIASES_ONLY, run

from blendrec.config import WORKFLOW
from blendrec.synthetic import write_synthetic

AWKWARD = """a b 'c' "d" {e} $HOME é中"""


def test_the_wheel_holds_the_whole_workflow(wheel):
    shipped = set(zipfile.ZipFile(wheel).namelist())
    for folder in "workflow", "envs", "presets", "profiles":
        for path in (WORKFLOW / folder).rglob("*.*"):
            if "__pycache__" not in path.parts:
                assert f"blendrec/shipped/{path.relative_to(WORKFLOW)}" in shipped


def test_the_installed_command_does_the_main_job_among_awkward_paths(home, tmp_path):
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

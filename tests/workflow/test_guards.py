"""No run deletes or overwrites a user's file."""

import subprocess
import sys

import pytest
from project import Project


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(project, role):
    before = contents(project.results)
    printed = project.run(fails=True)
    assert f"is `{role}`, and a run" in printed and "Traceback" not in printed
    assert contents(project.results) == before


def command(*words, cwd):
    words = [sys.executable, "-m", "blendrec", "run", *words]
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    ("override", "role"),
    [
        ({"data": {"queries": "results/submission.csv"}}, "data.queries"),
        ({"data": {"interactions": ["results/recommendations.csv"]}}, "data.interactions"),
        ({"data": {"items": "results/fitted/biases/test/titles.csv"}}, "data.items"),
        ({"split": {"method": "file", "file": "results/splits/holdout"}}, "split.file"),
        ({"data": {"ratings": "."}}, "data.ratings"),
    ],
)
def test_an_input_where_a_job_writes_is_refused(small, override, role):
    (small.results / "fitted/biases/test/titles.csv").write_text("1,Up\n")
    small.configure(override)
    assert_refused(small, role)


def test_links_are_followed_on_both_sides(small, tmp_path):
    small.results.symlink_to(small.results.rename(tmp_path / "scratch"))
    (small.folder / "parts").mkdir()
    (small.folder / "parts/0.parquet").symlink_to(tmp_path / "scratch/data/ratings.parquet")
    small.configure({"data": {"ratings": "parts"}})
    assert_refused(small, "data.ratings")


def test_an_input_elsewhere_in_results_is_fine(small):
    moved = small.ratings.rename(small.results / "data" / small.ratings.name)
    small.configure({"data": {"ratings": str(moved)}})
    assert "Nothing to be done" in small.run() and moved.exists()


def test_the_command_spares_its_ratings_and_its_config(small, tmp_path):
    (small.results / "blend/fitted/my.yaml").write_text("threads: 1\n")
    (small.folder / ".blendrec.yaml").write_text("threads: 1\n")
    before, ratings = contents(small.results), str(small.ratings)
    printed = command(ratings, "--", "--configfile", ".blendrec.yaml", cwd=small.folder)
    assert "Every run rewrites" in printed
    assert (small.folder / ".blendrec.yaml").read_text() == "threads: 1\n"
    printed = command(ratings, "--config", "results/blend/fitted/my.yaml", cwd=small.folder)
    assert "is a config file" in printed
    printed = command("work/results/data/ratings.parquet", "--out", "work", cwd=tmp_path)
    assert "a run replaces results/data/ratings.parquet" in printed
    assert contents(small.results) == before


@pytest.mark.parametrize("name", ["submission.csv", "recommendations.csv", "model/x.pt"])
def test_a_first_run_spares_results_that_are_not_its_own(name, tmp_path):
    project = Project(tmp_path)
    path = project.results / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert "is not from blendrec" in project.run(fails=True)
    assert contents(project.results) == {path: b"mine"}

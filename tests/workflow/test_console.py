"""What `blendrec run` prints of Snakemake's own log."""

import subprocess
import sys

import yaml
from project import BIASES_ONLY, Project


def printed(folder, *words):
    (folder / "quick.yaml").write_text(yaml.safe_dump(BIASES_ONLY))
    ratings = Project(folder).ratings
    command = [sys.executable, "-m", "blendrec", "run", ratings, "--config", "quick.yaml", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stdout + done.stderr


def test_an_error_that_is_no_jobs_is_shown(tmp_path):
    assert "No rule to produce results/nothing.csv" in printed(tmp_path, "--also", "nothing.csv")


def test_a_killed_job_is_named_once(tmp_path, monkeypatch):
    kill = "import os, sys\nif sys.argv[0].endswith('run_step.py'):\n    os.kill(os.getpid(), 9)\n"
    (tmp_path / "sitecustomize.py").write_text(kill)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    (line,) = (own for own in printed(tmp_path).splitlines() if "Killed" not in own)
    assert "The job of results/logs/data/ratings.log did not finish" in line

"""Finished runs, which tests share and do not change."""

import fcntl
import os
import shutil

import pandas as pd
from project import BIASES_ONLY, Project

SMALL = BIASES_ONLY | {
    "data": {"queries_are_rated": False},
    "models": BIASES_ONLY["models"] | {"spare": {"family": "baseline"}},
    "evaluate": {"cv": ["biases"]},
}


def _once(tmp_path_factory, name, config, run):
    """The first worker to ask does the run, and the others wait for it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (base / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        is_first = not (base / name).exists()
        project = Project(base / name, config)
        if is_first:
            run(project)
    return project


def finished(tmp_path_factory):
    """The last two queries have an unknown user and an unknown item."""

    def run(project):
        with project.queries.open("a") as file:
            file.write("r999_c1,3\nr1_c999,3\n")
        project.run()

    return _once(tmp_path_factory, "finished", {"rankers": {"ease": {"family": "ease"}}}, run)


def small_copy(tmp_path_factory, folder):
    """A test's own copy of a finished run of two quick models, with `cv.csv`."""
    done = _once(tmp_path_factory, "small", SMALL, lambda own: own.run("all", "results/cv.csv"))
    return Project(shutil.copytree(done.folder, folder), done.config)


def twin(project, folder, config=None):
    """The same input files and no results."""
    shutil.copytree(project.folder / "data", folder / "data")
    return Project(folder, config)


def query_pairs(project):
    return pd.read_csv(project.queries)["Id"].str.extract(r"r(?P<user>\d+)_c(?P<item>\d+)")

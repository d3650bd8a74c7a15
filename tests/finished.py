"""Finished runs, which tests share and do not change."""

import shutil
from functools import cache

import pandas as pd
from project import BIASES_ONLY, Project


def finished(tmp_path_factory):
    return _run(tmp_path_factory.getbasetemp() / "finished")


@cache
def _run(folder):
    """The last two queries have an unknown user and an unknown item."""
    project = Project(folder, {"rankers": {"ease": {"family": "ease"}}})
    with project.queries.open("a") as file:
        file.write("r999_c1,3\nr1_c999,3\n")
    project.run()
    return project


def small_copy(tmp_path_factory, folder):
    """A test's own copy of a finished run of two quick models, with `cv.csv`."""
    done = _run_small(tmp_path_factory.getbasetemp() / "small")
    return Project(shutil.copytree(done.folder, folder), done.config)


@cache
def _run_small(folder):
    project = Project(folder, BIASES_ONLY)
    project.configure(
        {
            "data": {"queries_are_rated": False},
            "models": {"spare": {"family": "baseline"}},
            "evaluate": {"cv": ["biases"]},
        }
    )
    project.run("all", "results/cv.csv")
    return project


def twin(project, folder, config=None):
    """The same input files and no results."""
    shutil.copytree(project.folder / "data", folder / "data")
    return Project(folder, config)


def query_pairs(project):
    return pd.read_csv(project.queries)["Id"].str.extract(r"r(?P<user>\d+)_c(?P<item>\d+)")

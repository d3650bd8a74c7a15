"""A live product keeps reading the model and the lists while runs replace them."""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from watching import version_of, watching

import blendrec

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")

NAMES = "model", "recommendations.csv", "similar_items.csv"


def published(project):
    return [project.results / name for name in NAMES]


def versions(project):
    return set(map(version_of, published(project)))


def set_titles(project, word, items=range(1, 61)):
    rows = "".join(f"{item},{word} {item}\n" for item in items)
    (project.folder / "titles.csv").write_text(f"item,title\n{rows}")
    project.configure({"data": {"items": "titles.csv"}})


def interrupt_after(project, seconds, how):
    """The time counts from the start of the run's first job."""
    with project.start(stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("localrule"))
        time.sleep(seconds)
        os.killpg(run.pid, how)
        run.communicate()
    if how == signal.SIGKILL:
        project.run("--unlock")


def test_a_failed_rerun_and_a_good_one_always_leave_the_old_or_the_new(small):
    (notes := small.results / "model/notes.txt").write_text("mine")
    old = versions(small)
    with watching(*published(small), pause=0.02) as found:
        set_titles(small, "Film", items=["none", "other"])
        assert "ids do not match" in small.run(fails=True)
        assert versions(small) == old
        set_titles(small, "Film")
        small.run()
    assert old.isdisjoint(versions(small)) and old <= found.keys() <= old | versions(small)
    assert notes.read_text() == "mine"


def test_interrupted_reruns_always_leave_the_old_or_the_new(small):
    chance, old = random.Random(0), versions(small)
    set_titles(small, "Film")
    with watching(*published(small), pause=0.02) as found:
        for how in signal.SIGKILL, signal.SIGINT:
            interrupt_after(small, chance.uniform(0, 1), how)
        small.run()
    assert old.isdisjoint(versions(small)) and old <= found.keys() <= old | versions(small)
    assert not list(small.results.rglob(".partial.*"))


def test_the_model_and_each_list_are_targets(small):
    targets = [f"results/{name}" for name in NAMES]
    assert "Nothing to be done" in small.run(*targets, "results/model/", "./results/model")
    assert small.pending("results/model", "--force") == {"model"}
    (small.results / "similar_items.csv").unlink()
    assert small.pending() == small.pending("results/similar_items.csv") == {"similar_items"}
    shutil.rmtree(small.results / "model")
    assert small.pending() == {"model", "recommendations", "similar_items"}
    small.run("results/model")
    assert len(blendrec.load(small.results / "model").recommend(1)) == 10

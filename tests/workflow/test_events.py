"""Events through the workflow, with every ranker."""

import json
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal
from shopping import EVERY_RANKER, shopping

import blendrec
from blendrec.rankers import RANKERS

EVENTS, ITEMS = shopping()
# Positions take two splits fewer than dates, and so fewer jobs.
EVENTS = EVENTS.assign(timestamp=EVENTS.groupby("user")["timestamp"].rank().astype(int))
ITEMS = ITEMS.assign(title="<i>" + ITEMS["item"])
RUN = "run", "events.csv", "--items", "items.csv", "--repeats", "--config", "my.yaml"
CONFIG = {"rankers": {"fresh_ease": None, "walk": {"family": "walk"}}}


def command(folder, *words, fails=False):
    done = subprocess.run(
        [sys.executable, "-m", "blendrec", *words], cwd=folder, text=True, capture_output=True
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("events")
    EVENTS.to_csv(folder / "events.csv", index=False)
    ITEMS.to_csv(folder / "items.csv", index=False)
    (folder / "my.yaml").write_text(yaml.safe_dump(CONFIG))
    assert "3,600 events by 300 users" in command(folder, *RUN, "--also", "report.html")
    return folder


def test_it_gives_the_model_of_the_api_and_fits_no_rating_model(folder):
    results, model = folder / "results", blendrec.fit(EVENTS, EVERY_RANKER | CONFIG, items=ITEMS)
    assert_frame_equal(blendrec.load(results / "model").recommend(), model.recommend())
    lists = pd.read_csv(results / "recommendations.csv", dtype=str)
    assert lists["item"].tolist() == model.recommend()["item"].tolist()
    table = pd.read_csv(results / "ranking.csv")
    assert set(table["family"]) == {*RANKERS, "blend", "popularity"}
    assert table["ndcg"].tolist() == pytest.approx(model.leaderboard["ndcg"].tolist())
    assert not (results / "predictions").exists()


def test_the_report_shows_lists_as_text(folder):
    page = (folder / "results/report.html").read_text()
    assert page.count("Their list") == 5 and "&lt;i&gt;" in page and "<li><i>" not in page
    assert "next_item" in page and "RMSE" not in page


def test_one_rankers_settings_rerun_no_other(folder):
    (folder / "other.yaml").write_text(
        "rankers: {fresh_ease: null, walk: {family: walk, beta: 0.5}}"
    )
    printed = command(folder, *RUN[:-1], "other.yaml", "--", "--dry-run")
    assert "rank_walk" in printed and "fit_list_blend" in printed
    assert "rank_ease" not in printed and "index_events" not in printed


def test_the_commands(folder):
    assert json.loads(command(folder, "inspect", "events.csv", "--json"))["feedback"] == "events"
    (folder / "mine.csv").write_text("item\n1\n7\n")
    assert "\nnew,3," in command(folder, "recommend", "results/model", "--ratings", "mine.csv")
    printed = command(folder, *RUN, "--queries", "events.csv", fails=True)
    assert "no rating to predict" in printed and "Traceback" not in printed

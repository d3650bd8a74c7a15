"""Another competition from an installed wheel: its files, own and outside models, and a search."""

import json
import re
import shutil
import subprocess
import textwrap
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from project import BIASES_ONLY, run

import blendrec
from blendrec.config import WORKFLOW
from blendrec.settings import merged
from blendrec.synthetic import synthetic_ratings

FAMILY = """
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from helper import shrunk

from blendrec.models.base import Model, Params


class ItemMeansParams(Params):
    shrinkage: float = 2.0


@dataclass(frozen=True)
class ItemMeans(Model):
    Params = ItemMeansParams

    means: np.ndarray

    @classmethod
    def fit(cls, params, train, context):
        trials = Path(__file__).with_name("trials.txt")
        if params.shrinkage != 2 and trials.exists():
            trials.write_text(trials.read_text() + "x")
            if trials.read_text() == "xxxx":
                os.kill(os.getpid(), signal.SIGKILL)
        return cls(shrunk(train.by_item, train.mean, params.shrinkage))

    def score(self, pairs):
        return self.means[pairs.items]
"""
HELPER = """
def shrunk(rows, mean, shrinkage):
    return (rows.sums(rows.values) + shrinkage * mean) / (rows.counts + shrinkage)
"""
MINE = {"family": "item_means", "search": {"shrinkage": {"low": 0.1, "high": 100}}}
CONFIG = {
    "families": {"item_means": "code/mine.py:ItemMeans"},
    "models": {"biases": None, "mine": MINE, "theirs": {"family": "outside", "folder": "theirs"}},
    "blend": {"members": ["mine", "theirs"]},
    "tune": {"trials": 10},
    "report": {"cv": False},
}
FILES = {"ratings": "train.csv", "queries": "test.csv", "sample": "sample.csv", "test": "truth.csv"}
FLAGS = "--queries", "test.csv", "--sample", "sample.csv", "--test", "truth.csv"


def write_competition(folder):
    table = synthetic_ratings(200, 60, 4000).rename(columns={"user": "user_id", "item": "item_id"})
    truth = table.sample(500, random_state=0)
    table.drop(truth.index).to_csv(folder / "train.csv", index=False)
    truth.insert(0, "ID", [f"{number:04}" for number in range(500)])
    truth.to_csv(folder / "truth.csv", index=False)
    truth.drop(columns="rating").to_csv(folder / "test.csv", index=False)
    sample = truth[["ID"]].assign(rating=3).sample(frac=1, random_state=1)
    sample.to_csv(folder / "sample.csv", index=False)
    (folder / "code").mkdir()
    (folder / "code/mine.py").write_text(FAMILY)
    (folder / "code/helper.py").write_text(HELPER)
    (folder / "my.yaml").write_text(yaml.safe_dump(merged(BIASES_ONLY, CONFIG | {"data": FILES})))


def predict_user_means(export, folder):
    """Another program, which writes its rows in another order."""
    folder.mkdir()
    for split in export.iterdir():
        train, pairs = (pd.read_parquet(split / f"{name}.parquet") for name in ("train", "pairs"))
        assert list(pairs.columns) == ["user", "item"]
        means = pairs["user"].map(train.groupby("user")["rating"].mean())
        pairs.assign(prediction=means.fillna(3))[::-1].to_csv(folder / f"{split.name}.csv")


@pytest.fixture(scope="module")
def entry(home, tmp_path_factory):
    """A run whose search is killed in its fourth trial, and the same command once more."""
    folder = tmp_path_factory.mktemp("entry")
    write_competition(folder)
    command = [home / "bin/blendrec", "run", "train.csv", *FLAGS, "--config", "my.yaml"]
    command += ["--out", "out"]
    results = folder / "out/results"
    early = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    run(*command, "--only", "export", cwd=folder)
    predict_user_means(results / "export", folder / "theirs")
    (folder / "code/trials.txt").touch()
    killed = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert early.returncode and killed.returncode and not (results / "tuned.yaml").exists()
    resumed = run(*command, cwd=folder)
    fits = len((folder / "code/trials.txt").read_text())
    (folder / "code/trials.txt").unlink()
    printed = {"early": early.stderr, "killed": killed.stderr, "resumed": resumed}
    return SimpleNamespace(folder=folder, results=results, command=command, fits=fits, **printed)


def read(path):
    return pd.read_csv(path, dtype={"ID": str})


def test_the_submission_follows_the_sample(entry):
    submission, sample = read(entry.results / "submission.csv"), read(entry.folder / "sample.csv")
    assert list(submission.columns) == ["ID", "rating"] and submission["ID"].equals(sample["ID"])
    both = submission.merge(read(entry.folder / "truth.csv"), on="ID")
    scores = read(entry.results / "test/leaderboard.csv").set_index("model")["rmse"]
    error = np.sqrt(np.mean((both["rating_x"] - both["rating_y"]) ** 2))
    assert error == pytest.approx(scores["blend"], rel=1e-5)


def test_the_family_and_the_outside_member_are_scored_and_blended(entry):
    train, truth = (read(entry.folder / name) for name in ("train.csv", "truth.csv"))
    items = train.groupby("item_id")["rating"].agg(["sum", "count"])
    by_hand = {
        "mine": truth["item_id"].map(
            (items["sum"] + 2 * train["rating"].mean()) / (items["count"] + 2)
        ),
        "theirs": truth["user_id"].map(train.groupby("user_id")["rating"].mean()).fillna(3),
    }
    scores = read(entry.results / "test/leaderboard.csv").set_index("model")
    for name, own in by_hand.items():
        expected = np.sqrt(np.mean((own - truth["rating"]) ** 2))
        assert scores["rmse"][name] == pytest.approx(expected, rel=1e-4)
    assert scores.index[0] == "blend" and scores["family"]["theirs"] == "outside"
    assert len(read(entry.results / "test/differences.csv")) == 3


def test_it_says_what_an_outside_member_needs_and_what_it_rules_out(entry):
    assert "theirs/" in entry.early and "results/export/" in entry.early
    assert "cannot serve other pairs" in entry.killed
    assert not (entry.results / "model").exists()
    command = [*entry.command, "--only", "model"]
    asked = subprocess.run(command, cwd=entry.folder, capture_output=True, text=True)
    assert asked.returncode and "cannot serve other pairs" in asked.stderr


def test_the_search_goes_on_and_ends_as_an_unbroken_one_does(entry, monkeypatch):
    assert "going on from trial 3" in entry.resumed and entry.fits == 11
    monkeypatch.chdir(entry.folder)
    config, trials = blendrec.tune("train.csv", merged(BIASES_ONLY, CONFIG))
    assert yaml.safe_load((entry.results / "tuned.yaml").read_text()) == config
    written = read(entry.results / "tuning/models.mine.csv")
    columns = ["trial", "rmse", "shrinkage"]
    np.testing.assert_allclose(written[columns], trials["models.mine"][columns], rtol=1e-6)
    best = written.loc[written["rmse"].idxmin(), "shrinkage"]
    assert config == {"models": {"mine": {"family": "item_means", "shrinkage": best}}}


def manual_block(page, word):
    blocks = re.findall(r"```python\n(.*?)```", (WORKFLOW / page).read_text("utf-8"), re.DOTALL)
    return textwrap.dedent(next(own for own in blocks if word in own))


def test_the_manuals_table_and_its_outside_model(entry, tmp_path, monkeypatch, capsys):
    shutil.copytree(entry.results, tmp_path / "results")
    monkeypatch.chdir(tmp_path)
    exec(manual_block("docs/research.md", "to_latex"), {})
    assert re.search(r"theirs( & \d\.\d{4}){5} ", capsys.readouterr().out)
    exec(manual_block("docs/extending.md", "LGBM"), {})
    config = merged(BIASES_ONLY, {"models": {"lgbm": {"family": "outside", "folder": "lgbm"}}})
    scores = blendrec.compare(entry.folder / "train.csv", config).table.set_index("model")["rmse"]
    assert scores["lgbm"] == pytest.approx(scores["biases"], rel=0.15)


@pytest.fixture
def copy(entry, tmp_path):
    return shutil.copytree(entry.folder, tmp_path / "copy")


def test_other_test_values_and_a_larger_budget_change_only_their_own_results(entry, copy):
    truth = read(copy / "truth.csv")
    truth.assign(rating=truth["rating"] % 5 + 1).to_csv(copy / "truth.csv", index=False)
    config = yaml.safe_load((copy / "my.yaml").read_text()) | {"tune": {"trials": 11}}
    (copy / "my.yaml").write_text(yaml.safe_dump(config))
    printed = run(*entry.command, cwd=copy)
    assert re.findall(r"trial (\d+)/", printed) == ["11"]

    def records(results):
        paths = (results / "records").rglob("*.json")
        return {x.relative_to(results).as_posix(): json.loads(x.read_text()) for x in paths}

    before, after = records(entry.results), records(copy / "out/results")
    rerun = [after[name] for name in after if after[name] != before[name]]
    steps = {"read_test", "predict_test", "score_test", "search", "write_tuned"}
    assert {record["step"][0] for record in rerun} == steps
    for name, is_same in ("blend.parquet", True), ("leaderboard.csv", False):
        old, new = (own / "out/results/test" / name for own in (entry.folder, copy))
        assert (old.read_bytes() == new.read_bytes()) == is_same


def test_an_edit_to_a_module_that_the_family_imports_reruns_its_fits_alone(entry, copy):
    (copy / "code/helper.py").write_text(HELPER.replace("mean) /", "mean + 0) /"))
    printed = run(*entry.command, "--", "--dry-run", cwd=copy)
    pending = set(re.findall(r"log: results/logs/(\S+)\.log", printed))
    assert {"models/mine/holdout", "models/mine/test", "tuning/models.mine", "blend"} <= pending
    assert not [name for name in pending if name.startswith(("outside", "splits", "data"))]

import csv
import shutil
import subprocess
import sys
from itertools import product
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import yaml
from awkward import AWKWARD, guarded
from every_family import NO_RANKERS
from finished import finished, query_pairs
from pandas.testing import assert_frame_equal

import blendrec
from blendrec.config import preset


@pytest.fixture
def done(tmp_path_factory):
    return finished(tmp_path_factory)


def test_the_submission_has_the_samples_ids_in_order(done):
    submission, sample = done.table("submission.csv"), pd.read_csv(done.queries)
    assert list(submission) == list(sample) and submission["Id"].equals(sample["Id"])
    assert submission["Prediction"].between(1, 5).all() and submission["Prediction"].std() > 0.2


def test_unknown_ids_are_flagged(done):
    ratings, pairs = pd.read_csv(done.ratings, dtype=str), query_pairs(done)
    known = pairs["user"].isin(ratings["user"]) & pairs["item"].isin(ratings["item"])
    assert list(done.table("blend/test.parquet")["known"]) == list(known)
    assert list(known[-3:]) == [True, False, False]


def test_the_leaderboard_scores_the_holdout(done):
    board = done.table("leaderboard.csv").set_index("model")
    assert set(board.index) == {*preset(None)["models"], "blend"}
    ratings = done.table("data/ratings.parquet")
    for name in board.index.drop("blend"):
        rows = done.table(f"predictions/{name}/holdout.parquet").merge(ratings, on=["user", "item"])
        rmse = ((rows["prediction"] - rows["rating"]) ** 2).mean() ** 0.5
        assert (len(rows), rmse) == (600, pytest.approx(board["rmse"][name]))
    assert board["rmse"]["blend"] < 0.95 * ratings["rating"].std()
    own = blendrec.load(done.results / "model").leaderboard.set_index("model")["rmse"]
    assert set(own.index) == {*preset(None)["blend"]["members"], "blend"}
    np.testing.assert_allclose(own, board["rmse"][own.index], rtol=1e-6)


def test_lists_hold_nothing_seen(done):
    lists = done.table("recommendations.csv")
    assert list(lists)[:4] == ["user", "rank", "item", "score"]
    assert list(done.table("similar_items.csv"))[:4] == ["item", "rank", "similar_item", "score"]
    seen = pd.concat([pd.read_csv(done.ratings), query_pairs(done).astype(int)])
    assert lists.merge(seen, on=["user", "item"]).empty
    unseen = seen["item"].nunique() - seen.groupby("user").size()
    assert lists.groupby("user").size().to_dict() == unseen.clip(upper=10)[unseen > 0].to_dict()


def test_a_second_run_does_nothing(done):
    assert "Nothing to be done" in done.run()


def test_the_saved_model_needs_nothing_else(done, tmp_path):
    shutil.copytree(done.results / "model", tmp_path / "moved")
    query_pairs(done).to_csv(tmp_path / "pairs.csv", index=False)
    code = "import blendrec; blendrec.load('moved').predict('pairs.csv').to_parquet('out')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    found, submitted = pd.read_parquet(tmp_path / "out"), done.table("submission.csv")
    np.testing.assert_allclose(found["prediction"], submitted["Prediction"], atol=1e-5)


def test_the_api_gives_the_workflows_model(done):
    config = {key: done.config[key] for key in ("models", "rankers")}
    model = blendrec.fit(done.ratings, config, rated_queries=done.queries)
    saved = blendrec.load(done.results / "model")
    assert_frame_equal(model.predict(done.queries), saved.predict(done.queries), check_exact=True)
    assert_frame_equal(model.recommend(), saved.recommend())
    assert_frame_equal(model.leaderboard, saved.leaderboard)


def write_rows(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class TestAUsersOwnFiles:
    """`blendrec run` on awkward ids and paths. A user has not met only their namesake."""

    CONFIG: ClassVar = {
        "split": {"folds": 2},
        "models": dict.fromkeys(set(preset(None)["models"]) - {"biases"}),
        "blend": {"members": ["biases"], "method": "linear", "fit_on": "folds"},
    } | NO_RANKERS
    NEXT: ClassVar = dict(zip(AWKWARD, np.roll(AWKWARD, -1).tolist(), strict=True))

    @pytest.fixture(scope="class")
    @classmethod
    def folder(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("own") / 'it\'s "a" $HOME; {b}'
        (folder / "out dir/results").mkdir(parents=True)
        (folder / "out dir/results/notes.txt").write_text("mine")
        rows = [
            (user, item, 0 if item == cls.NEXT[cls.NEXT[user]] else 1 + (a + b * b) % 5)
            for (a, user), (b, item) in product(enumerate(AWKWARD), repeat=2)
            if item not in (user, cls.NEXT[user])
        ]
        write_rows(folder / "r 1.csv", ("user", "item", "rating"), *rows)
        write_rows(folder / "q.csv", ("user", "item"), *cls.NEXT.items(), ("stranger", "NA"))
        write_rows(folder / "wishes.csv", ("user", "item"), *cls.NEXT.items())
        write_rows(folder / "titles.csv", ("item", "title"), *cls.NEXT.items())
        (folder / "my.yaml").write_text(yaml.safe_dump(cls.CONFIG))
        command = [sys.executable, "-m", "blendrec", "run", "r 1.csv", "--out", "out dir"]
        command += ["--queries", "q.csv", "--items", "titles.csv", "--interactions", "wishes.csv"]
        command += ["--config", "my.yaml", "--zero-is-unrated", "--cores", "1"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert not run.returncode, run.stderr
        return folder

    def test_programs_get_exact_ids(self, folder):
        results = folder / "out dir/results"
        rows = read_rows(results / "submission.csv")
        assert [(r["user"], r["item"]) for r in rows] == [*self.NEXT.items(), ("stranger", "NA")]
        ratings = pd.read_parquet(results / "data/ratings.parquet")
        assert set(ratings["user"]) == set(ratings["item"]) == set(AWKWARD)
        assert ratings["rating"].min() == 1
        assert (results / "notes.txt").read_text() == "mine"

    def test_spreadsheets_get_text_and_lists_skip_zeros_and_wishes(self, folder):
        titles = {guarded(item): guarded(title) for item, title in self.NEXT.items()}
        rows = read_rows(folder / "out dir/results/recommendations.csv")
        listed = sorted((row["user"], row["item"], row["title"]) for row in rows)
        assert listed == sorted((item, item, title) for item, title in titles.items())
        rows = read_rows(folder / "out dir/results/similar_items.csv")
        assert {row["item"]: row["title"] for row in rows} == titles
        assert all(titles[row["similar_item"]] == row["similar_title"] for row in rows)

    def test_the_blend_is_fitted_on_every_fold_as_the_api_fits_it(self, folder):
        results = folder / "out dir/results"
        board = pd.read_csv(results / "leaderboard.csv").set_index("model")
        assert board["rows"]["blend"].startswith("out-of-fold")
        assert board["count"]["blend"] == len(AWKWARD) * (len(AWKWARD) - 3)
        config = self.CONFIG | {"data": {"format": {"zero_is_unrated": True}}}
        model = blendrec.fit(folder / "r 1.csv", config, interactions=folder / "wishes.csv")
        submitted = [float(row["prediction"]) for row in read_rows(results / "submission.csv")]
        np.testing.assert_allclose(model.predict(folder / "q.csv")["prediction"], submitted, 1e-6)

"""Candidates, interactions and time splits, through the workflow."""

import numpy as np
import pandas as pd
import pytest
from project import BIASES_ONLY, Project

import blendrec


def test_a_kaggle_file_of_all_pairs_counts_as_candidates(tmp_path):
    project = Project(tmp_path, BIASES_ONLY)
    ids = [f"r{user}_c{item}" for user in range(1, 201) for item in range(1, 61)]
    pd.DataFrame({"Id": ids, "Prediction": 3}).to_csv(project.queries, index=False)
    printed = project.run("results/splits/test/extra.parquet")
    assert "The queries count as candidates: with the ratings, they fill" in printed
    assert project.table("splits/test/extra.parquet").empty
    project.configure({"data": {"queries_are_rated": True}})
    project.run("results/splits/test/extra.parquet")
    assert len(project.table("splits/test/extra.parquet")) == len(ids)


def test_interactions_are_read_as_the_ratings_were_and_hold_no_held_out_pair(tmp_path):
    options = {"user_column": "diner", "item_column": "restaurant"}
    data = {"ratings": "parts", "queries": None, "interactions": ["all.csv"], "format": options}
    project = Project(tmp_path, BIASES_ONLY | {"data": data})
    table = pd.read_csv(project.ratings)[["item", "user", "rating"]]
    table.columns = ["restaurant", "diner", "rating"]
    (tmp_path / "parts").mkdir()
    table[:1000].to_csv(tmp_path / "parts/part-0.csv", index=False)
    table[1000:].to_csv(tmp_path / "parts/part-1.csv", index=False)
    table.to_csv(tmp_path / "all.csv", index=False)
    project.run("results/ranking.csv", "results/model")
    train, extra = (project.table(f"splits/holdout/{name}.parquet") for name in ("train", "extra"))
    assert len(train) == len(extra) == len(train.merge(extra)) == 2400
    assert project.table("ranking.csv")["ndcg"].max() > 0.1
    found = blendrec.load(project.results / "model").predict(table)
    assert list(found["user"]) == list(table["diner"].astype(str))

    table[:999].to_csv(tmp_path / "parts/part-0.csv", index=False)
    table.astype({"diner": float}).to_csv(tmp_path / "all.csv", index=False)
    assert "all.csv: the ids do not match" in project.run("results/ranking.csv", fails=True)
    assert len(project.table("data/ratings.parquet")) == 2999


def test_a_time_split_gives_what_python_gives(tmp_path):
    config = {"split": {"method": "time"}, "blend": {"members": ["biases", "item_neighbours"]}}
    dropped = {"models": {"pattern_ordinal": None, "pattern_gaussian": None}}
    others = {"data": {"queries": None}, "report": {"cv": False}}
    project = Project(tmp_path, config | dropped | others)
    table = pd.read_csv(project.ratings)
    table["timestamp"] = 1000 + table["user"] + np.random.default_rng(0).integers(30, size=3000)
    table.to_csv(project.ratings, index=False)
    printed = project.run("results/report.html")
    assert "held-out users are new" in printed and "rmse_new_user" in printed
    board = project.table("leaderboard.csv").set_index("model")
    expected = blendrec.fit(table, config).leaderboard.set_index("model")
    for column in "rmse", "rmse_known", "rmse_new_user", "count_new_user":
        assert board[column].to_dict() == pytest.approx(expected[column].to_dict(), abs=1e-6)
    assert board["rows"]["blend"] == "holdout, by weights from the inner holdout rows"
    assert "New user" in (project.results / "report.html").read_text("utf-8")


def test_queries_with_a_row_id_give_a_submission_by_that_id(tmp_path):
    project = Project(tmp_path, BIASES_ONLY)
    project.queries.write_text("ID,user_id,item_id\n7,1,2\n3,2,2\n")
    project.run("results/submission.csv")
    found = project.table("submission.csv")
    assert list(found["ID"]) == [7, 3] and found.shape == (2, 2)

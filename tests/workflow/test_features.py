"""Times and tables of features through the workflow."""

import subprocess
import sys

import numpy as np
import pandas as pd
import yaml
from every_family import NO_RANKERS
from planted import QUICK, planted

import blendrec


def test_a_run_with_times_and_features(tmp_path):
    ratings, users, items = planted(80, 50, sittings=3, length=6)
    train = ratings[ratings["item"] != "7"][100:]
    queries = ratings[:100].drop(columns="rating")
    queries["timestamp"] = pd.to_datetime(queries["timestamp"], unit="s").mask(
        queries.index % 2 == 1
    )
    tables = {
        "train": train,
        "queries": queries,
        "users": users,
        "items": items.assign(votes=items.index),
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "quick.yaml").write_text(yaml.safe_dump(QUICK | NO_RANKERS))

    def run(*words):
        files = [f"--{name}={name}.csv" for name in ("queries", "users", "items")]
        command = [
            sys.executable,
            "-m",
            "blendrec",
            "run",
            "train.csv",
            *files,
            "--config=quick.yaml",
        ]
        command += ["--feature-columns=device", *words]
        done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout + done.stderr

    printed = run()
    for line in (
        "genres: category",
        "budget: number",
        "votes: left out",
        "club: category",
        "rmse_now",
    ):
        assert line in printed
    config = QUICK | {"data": {"format": {"feature_columns": ["device"]}}}
    expected = blendrec.fit(train, config, users=users, items=items).predict(queries)["prediction"]
    results = tmp_path / "results"
    np.testing.assert_allclose(
        pd.read_csv(results / "submission.csv")["prediction"], expected, atol=1e-5
    )
    np.testing.assert_allclose(
        blendrec.load(results / "model").predict(queries)["prediction"], expected, atol=1e-5
    )
    assert "rating" not in pd.read_parquet(results / "splits/holdout/target.parquet")
    assert 7 in set(pd.read_csv(results / "similar_items.csv")["item"])

    items.assign(budget=1).to_csv(tmp_path / "items.csv", index=False)
    pending = run("--", "--dry-run")
    assert "models/pattern_ordinal/holdout" in pending
    assert "logs/models/biases" not in pending and "logs/stages/pattern" not in pending

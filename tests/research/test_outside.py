"""Another program's predictions as a model."""

import numpy as np
import pytest
from cheap import RATING

import blendrec
from blendrec import BlendrecError
from blendrec.data.splits import SplitSettings, make_split
from blendrec.settings import merged


@pytest.fixture
def held(train):
    """With the true ratings beside the predictions, as people keep them."""
    truth = make_split("holdout", SplitSettings(), train).truth
    return truth.assign(prediction=truth["item"] % 7 + 0.125)


@pytest.fixture
def config(tmp_path):
    theirs = {"family": "outside", "folder": str(tmp_path)}
    return merged(
        RATING, {"models": {"theirs": theirs}, "blend": {"members": ["biases", "theirs"]}}
    )


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("holdout.csv", lambda x, path: x[::-1].to_csv(path)),
        (
            "Holdout.parquet",
            lambda x, path: x.rename(columns={"prediction": "y_pred"}).to_parquet(path),
        ),
        (
            "holdout.tsv.gz",
            lambda x, path: x.drop(columns="rating").to_csv(
                path, sep="\t", header=False, index=False
            ),
        ),
    ],
)
def test_rows_are_joined_by_their_ids_and_clipped(train, held, config, tmp_path, name, write):
    write(held, tmp_path / name)
    scores = blendrec.compare(train, config).table.set_index("model")["rmse"]
    errors = held["prediction"].clip(1, 5) - held["rating"]
    assert scores["theirs"] == pytest.approx(np.sqrt(np.mean(errors**2)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x[2:], "lacks 2, such as user"),
        (lambda x: x.iloc[[0, *range(len(x))]], "has 1 more, such as user"),
        (lambda x: x.assign(user=x["user"] + 1000), "lacks 500.*has 500 more"),
        (lambda x: x.assign(prediction=x["prediction"].shift()), "line 2.*is empty"),
        (lambda x: x.rename(columns={"prediction": "lgbm"}), "Name it `prediction`"),
    ],
)
def test_a_file_of_other_rows_is_refused(train, held, config, tmp_path, change, message):
    change(held).to_csv(tmp_path / "holdout.csv", index=False)
    with pytest.raises(BlendrecError, match=message):
        blendrec.compare(train, config)


def test_two_files_for_a_split_are_refused_and_so_is_serving(train, config, tmp_path):
    for name in "holdout.csv", "holdout.parquet":
        (tmp_path / name).touch()
    with pytest.raises(BlendrecError, match="Keep one"):
        blendrec.compare(train, config)
    with pytest.raises(BlendrecError, match="cannot serve other pairs"):
        blendrec.fit(train, config)

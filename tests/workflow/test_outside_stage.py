"""A stage that the package has never heard of goes the same way as its own."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from every_family import NO_RANKERS
from project import BIASES_ONLY, Project

import blendrec
from blendrec.families import register
from blendrec.settings import merged
from blendrec.stages import STAGES

TOY = Path(__file__).with_name("outside") / "toy.py"
FAMILIES = {"means": f"{TOY}:Means", "toy": f"{TOY}:Toy"}
MODELS = {
    "one": {"family": "toy"},
    "same": {"family": "toy"},
    "other": {"family": "toy", "means": {"shrinkage": 9}},
}
CONFIG = {"models": MODELS, "blend": {"members": list(MODELS), "method": "linear"}}
CONFIG |= NO_RANKERS | {"families": FAMILIES}
HISTORY = {1: 5, 2: 5, 3: 4}


def by_hand(model, table, shrinkage, user_ratings, items):
    """The blend of the three members, given a user's ratings."""
    overall, members = table["rating"].mean(), []
    groups = table.groupby("item")["rating"].agg(["sum", "count"]).loc[items]
    for own in shrinkage:
        user = (sum(user_ratings) + own * overall) / (len(user_ratings) + own)
        item = (groups["sum"] + own * overall) / (groups["count"] + own)
        members.append((user + item - overall).clip(1, 5))
    linear = model.blend.blender
    return (linear.intercept + np.transpose(members) @ linear.slopes).clip(1, 5)


def test_it_fits_saves_loads_and_serves_through_the_workflow_and_python(tmp_path):
    project = Project(
        tmp_path, merged(BIASES_ONLY, CONFIG | {"data": {"queries_are_rated": False}})
    )
    project.run()
    assert len(list(project.results.glob("stages/means/*/test"))) == 2

    table, items = pd.read_csv(project.ratings), [4, 5, 6]
    fitted = blendrec.fit(table, CONFIG)
    fitted.save(tmp_path / "again")
    lists = project.table("recommendations.csv")
    for model in (
        fitted,
        blendrec.load(tmp_path / "again"),
        blendrec.load(project.results / "model"),
    ):
        assert len(model.ensemble.stages) == 2
        np.testing.assert_allclose(model.recommend()["score"], lists["score"], atol=1e-6)
        for served, user, given in (
            (model, 1, table["rating"][table["user"] == 1]),
            (model.fold_in(HISTORY), "new", HISTORY.values()),
        ):
            found = served.predict(pd.DataFrame({"user": user, "item": items}))["prediction"]
            np.testing.assert_allclose(found, by_hand(model, table, [2, 9, 2], given, items), 1e-4)


def test_a_stage_that_cannot_fold_in_gives_way_to_another_member(tmp_path, monkeypatch):
    register(FAMILIES)
    monkeypatch.delattr(STAGES["means"].load(), "fold_in")
    config = {"models": {"one": MODELS["one"]}, "blend": {"members": ["one", "biases"]}}
    folded = blendrec.fit(Project(tmp_path).ratings, config).fold_in(HISTORY)
    assert folded.ensemble.members["one"].family == "baseline" and len(folded.recommend()) == 10


def test_a_saved_model_names_a_stage_that_is_missing(tmp_path):
    blendrec.fit(Project(tmp_path).ratings, CONFIG).save(tmp_path / "model")
    del STAGES["means"]
    with pytest.raises(blendrec.BlendrecError, match="needs the stage `means`"):
        blendrec.load(tmp_path / "model")

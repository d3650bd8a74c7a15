"""A model saved by a released version opens whole in every later one."""

import zipfile

import pandas as pd
import pytest
import released
from every_family import MODELS

import blendrec
from blendrec.serving.saved.folder import read_tree

# A fold-in may sample, so its predictions can move with the random streams.
TOLERANCES = {"folded_in": 0.15}
RELEASED = [
    (path.name, folder.name)
    for path in sorted(released.FOLDER.glob("*.zip"))
    for folder in zipfile.Path(path).iterdir()
]


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """What the next release would write."""
    released.write(path := tmp_path_factory.mktemp("released") / "next.zip")
    return path


def families_of(model):
    return {member["family"] for member in read_tree(model)["ensemble"]["members"].values()}


@pytest.mark.parametrize(
    ("name", "blend"), RELEASED + [("next", own) for own in (*released.BLENDS, "events")]
)
def test_a_released_model_gives_its_answers(name, blend, request, tmp_path):
    path = request.getfixturevalue("fresh") if name == "next" else released.FOLDER / name
    assert path.stat().st_size < 500_000
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / blend
    if not families_of(folder / "model") <= set(MODELS):
        pytest.skip("torch is not installed")
    blendrec.load(folder / "model").save(tmp_path / "again")
    for model in folder / "model", tmp_path / "again":
        answers = released.answers(blendrec.load(model))
        questions = sorted(folder.glob("*.csv"))
        assert len(questions) >= (3 if blend == "events" else 7)
        for file in questions:
            found = answers[file.stem]
            expected = pd.read_csv(file, dtype=found.dtypes.to_dict())
            tolerance = TOLERANCES.get(file.stem, 1e-5)
            pd.testing.assert_frame_equal(found[list(expected)], expected, atol=tolerance, rtol=0)


def test_the_first_release_has_a_model_with_each_of_its_blenders():
    blends = {blend for name, blend in RELEASED if name.startswith("0.1.0")}
    assert blends >= {"varying", "linear", "ridge", "lasso", "mlp", "xgboost", "forest"}

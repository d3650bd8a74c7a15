"""A mistake stops the run early, with a plain message and no partial output."""

import pytest
from project import Project


def assert_stops(project, *phrases):
    printed = project.run(fails=True)
    message = printed.rpartition("blendrec error: ")[2]
    assert message != printed and "Traceback" not in message
    assert all(phrase in message for phrase in phrases), printed
    files = {path.relative_to(project.results) for path in project.results.rglob("*.*")}
    assert {path.parts[0] for path in files} <= {"logs", "data", "records"}
    assert not any(path.name.startswith(".partial") for path in files)


@pytest.mark.parametrize(
    ("config", "phrases"),
    [
        ({"models": {"biases": {"iteratons": 3}}}, ["models.biases.iteratons", "`iterations`"]),
        ({"blend": {"members": ["nobody"]}}, ["blend.members", "`nobody`"]),
        ({"data": {"ratings": "data/data_train.csv"}}, ["data/data_train.csv", "kaggle.com"]),
    ],
)
def test_a_mistake_in_the_config(config, phrases, tmp_path):
    project = Project(tmp_path, config)
    assert_stops(project, *phrases)
    assert not project.results.exists()


@pytest.mark.parametrize(("row", "value"), [("1,2,good", "'good'"), ("1,2,3,4", "1,2,3,4")])
def test_a_broken_row(row, value, tmp_path):
    project = Project(tmp_path)
    with project.ratings.open("a") as file:
        file.write(row + "\n")
    assert_stops(project, "synthetic_ratings.csv, line 3002", value)
    assert not (project.results / "data/ratings.parquet").exists()


def test_query_ids_that_do_not_match(tmp_path):
    project = Project(tmp_path)
    project.queries.write_text("user,item\n" + "".join(f"u{n},1\n" for n in range(100)))
    assert_stops(project, "synthetic_queries.csv", "ids do not match", "'u0'")

"""Each test changes a finished project, asks what would run, and puts the project back."""

import os
import shutil
from contextlib import contextmanager

import pytest
from project import BIASES_ONLY, Project, copy_tree

from blendrec.storage.files import read_json
from blendrec.workflow.fingerprint import file_hash

TARGETS = "results/leaderboard.csv", "results/submission.csv"
MODELS = {
    "funk": {"family": "funksvd", "rank": 2, "epochs": 3, "learning_rate": 0.001},
    "low_rank": {"family": "svd", "rank": 2},
}
FITS = {f"models/{name}/holdout" for name in ("biases", *MODELS)} | {"models/biases/test"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    tree = copy_tree(tmp_path_factory.mktemp("tree"))
    project = Project(tmp_path_factory.mktemp("work"), BIASES_ONLY, tree)
    project.configure({"models": MODELS, "data": {"queries_are_rated": False}})
    project.run(*TARGETS)
    return project


@contextmanager
def edited(path, old, new):
    """The file gets an old date, as `unzip` or `cp -p` would leave it."""
    before = path.read_text()
    assert old in before
    path.write_text(before.replace(old, new, 1))
    os.utime(path, (1e9, 1e9))
    try:
        yield
    finally:
        path.write_text(before)


def pending_after(project, path, old, new):
    with edited(path, old, new):
        return project.pending(*TARGETS)


def test_dates_key_order_spelling_and_cores_rerun_nothing(project):
    big = project.results / "splits/holdout/train.parquet"
    for path in [*project.workflow.rglob("*"), *project.folder.glob("[dr]*/**/*"), big]:
        if "__pycache__" not in path.parts:
            os.utime(path)
    config = project.folder / "test.yaml"
    with (
        edited(config, "rank: 2\n    epochs: 3", "epochs: 3\n    rank: 2"),
        edited(config, "0.001", "1e-3"),
        edited(config, "data:", "threads: 3\ndata:"),
    ):
        assert "Nothing to be done" in project.run(*TARGETS, cores=2)


def test_touching_a_large_table_reruns_nothing(tmp_path):
    project, target = Project(tmp_path, BIASES_ONLY), "results/data/queries.parquet"
    rows = (f"{n * 7919 % 99991},{n % 997},{n * 0.6180339887 % 4}\n" for n in range(200_000))
    project.ratings.write_text("user,item,rating\n" + "".join(rows))
    project.configure({"data": {"queries": None}})
    project.run(target)
    table = project.results / "data/ratings.parquet"
    assert table.stat().st_size > 1e6
    os.utime(table)
    assert project.pending(target) == set()


def test_a_reinstall_elsewhere_reruns_nothing(project, tmp_path):
    moved = Project(project.folder, project.config, copy_of(project.workflow, tmp_path / "new"))
    assert moved.pending(*TARGETS) == set()


def copy_of(tree, folder):
    plain = {"copy_function": shutil.copy, "ignore": shutil.ignore_patterns("__pycache__")}
    return shutil.copytree(tree, folder, **plain)


def test_swapping_two_settings_reruns_that_model_alone(project):
    swap = "rank: 2\n    epochs: 3", "rank: 3\n    epochs: 2"
    pending = pending_after(project, project.folder / "test.yaml", *swap)
    assert pending == {"models/funk/holdout", "leaderboard"}


@pytest.mark.parametrize(
    ("module", "fits"),
    [
        ("models/svd.py", {"models/low_rank/holdout"}),
        ("models/shared/factors.py", {"models/low_rank/holdout", "models/funk/holdout"}),
        ("evaluation/leaderboard.py", set()),
    ],
)
def test_edited_code_reruns_the_jobs_that_import_it(project, module, fits):
    path = project.workflow / "src/blendrec" / module
    pending = pending_after(project, path, "\n\n\n", "\n\nEDITED = 1\n\n")
    assert "leaderboard" in pending
    assert {name for name in pending if name.startswith(("models", "splits", "data"))} == fits


def test_an_edited_script_reruns_every_job(project):
    path = project.workflow / "workflow/scripts/run_step.py"
    assert pending_after(project, path, "\n\n", "\n\nEDITED = 1\n") > FITS


def test_swapped_inputs_rerun_their_rule(project):
    path = project.workflow / "src/blendrec/steps/score_graph.py"
    with (
        edited(path, 'blend=blend["score"]', 'blend=blend["record"]'),
        edited(path, 'record=blend["record"]', 'record=blend["score"]'),
    ):
        assert project.pending(*TARGETS) == {"leaderboard"}


def test_other_ratings_with_an_older_date_rerun_everything(project):
    last = project.ratings.read_text().splitlines()[-1]
    other = last[:-1] + ("1" if last[-1] != "1" else "2")
    assert pending_after(project, project.ratings, f"\n{last}", f"\n{other}") > FITS


def test_other_unrated_queries_leave_the_holdout_alone(project):
    last = project.queries.read_text().splitlines()[-1]
    pending = pending_after(project, project.queries, f"\n{last}", "")
    assert pending == {"data/queries", "models/biases/test", "submission"}


def test_other_queries_do_not_hide_a_change_of_settings(project):
    last = project.queries.read_text().splitlines()[-1]
    with edited(project.folder / "test.yaml", "epochs: 3", "epochs: 4"):
        assert "models/funk/holdout" in pending_after(project, project.queries, f"\n{last}", "")


def test_results_without_snakemakes_notes_are_not_trusted(project, tmp_path):
    for name in "data", "results":
        shutil.copytree(project.folder / name, tmp_path / name)
    assert Project(tmp_path, project.config, project.workflow).pending(*TARGETS) > FITS


def test_a_record_says_what_made_a_result(project):
    record = read_json(project.results / "records/models/funk/holdout.json")
    train = "results/splits/holdout/train.parquet"
    assert record["settings"]["params"]["epochs"] == 3
    assert record["data_hash"][train] == file_hash(project.folder / train)
    assert len(record["code_hash"]) == 16
    assert {"python", "blendrec", "numpy", "numba"} <= record["versions"].keys()
    read = read_json(project.results / "records/data/ratings.json")
    assert read["settings"]["content"] == [f"{project.ratings.name} {file_hash(project.ratings)}"]

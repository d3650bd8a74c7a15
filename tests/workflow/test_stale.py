"""After a run nothing in results/ contradicts it, and all that is still valid is there."""

import shutil

from project import BIASES_ONLY, Project

from blendrec.storage.files import read_json, write_json

RATINGS, SUBMISSION = "results/data/ratings.parquet", "results/submission.csv"
PUBLISHED = {"model/model.json", "model/blendrec.npz", "recommendations.csv", "similar_items.csv"}
DROPPED = {"models": {"spare": None}}


def results_of(project):
    return {name for name in project.files() if not name.startswith(("logs/", "records/"))}


def change_ratings(project):
    lines = project.ratings.read_text().splitlines(keepends=True)
    project.ratings.write_text("".join(lines[:-1]))


def test_valid_results_outside_the_targets_stay(small):
    before = small.files()
    for target in "all", SUBMISSION:
        printed = small.run(target)
        assert "Nothing to be done" in printed and "earlier" not in printed
    assert small.files() == before


def test_a_dropped_model_goes_with_the_tables_that_hold_it(small):
    before = small.files()
    small.configure(DROPPED)
    assert "Nothing to be done" in small.run(SUBMISSION)
    theirs = {name for name in before if "/spare/" in name or "leaderboard" in name}
    assert {"predictions/spare/holdout.parquet", "leaderboard.csv"} < theirs
    assert small.files() == before - theirs - {"differences.csv"}
    assert not list(small.results.rglob("spare"))


def test_other_ratings_leave_only_the_live_model_and_lists_and_say_so(small):
    change_ratings(small)
    small.configure({"data": {"queries": None}})
    printed = small.run(RATINGS)
    read = {"data/ratings.parquet", "data/unrated.parquet", "data/summary.json"}
    assert results_of(small) == PUBLISHED | read | {"data/memory.checked"}
    (note,) = (line for line in printed.splitlines() if "earlier data" in line)
    assert all(name in note for name in ("model", "recommendations.csv", "similar_items.csv"))


def test_a_run_without_queries_takes_the_submission_and_no_holdout_fit(small):
    before = results_of(small)
    small.configure({"data": {"queries": None}})
    small.run("results/data/queries.parquet")
    refit = {name for name in before if name.startswith("fitted/biases/test/")}
    tested = {"submission.csv", "blend/test.parquet", "predictions/biases/test.parquet"}
    assert results_of(small) == before - refit - tested


def test_files_that_no_job_wrote_stay(small):
    mine = {
        "predictions/spare/notes.txt",
        "predictions/spare/fold0.parquet",
        "fitted/spare/holdout/notes.txt",
        "records/models/spare/fold0.json",
        "leaderboard.csv",
    }
    for name in mine:
        (small.results / name).write_text("{}")
    small.configure(DROPPED)
    small.run(SUBMISSION)
    assert mine <= small.files() and "predictions/spare/holdout.parquet" not in small.files()


def test_a_dry_run_an_unlock_and_a_failed_run_remove_nothing(small):
    before = results_of(small)
    small.configure(DROPPED)
    small.run(SUBMISSION, "--dry-run")
    small.run("--unlock")
    (small.folder / "titles.csv").write_text("item,title\nnone,None\n")
    small.configure({"data": {"items": "titles.csv"}})
    small.run("results/model", fails=True)
    assert results_of(small) == before


def test_a_failed_run_does_not_make_old_results_current(small):
    with small.ratings.open("a") as file:
        file.write("7,8,great\n")
    for _ in range(2):
        assert "great" in small.run(SUBMISSION, fails=True)


def test_results_of_the_first_release_are_known_by_their_records(small):
    for path in small.results.glob("records/**/*.json"):
        record = read_json(path)
        del record["lineage"], record["output_hash"], record["step"]
        write_json(record, path)
    small.run(RATINGS)
    assert {name.partition("/")[0] for name in results_of(small) - PUBLISHED} == {"data"}


def test_results_kept_without_snakemakes_notes_are_not_trusted_later(small):
    shutil.rmtree(small.folder / ".snakemake")
    small.run(RATINGS)
    assert "cv.csv" in small.files()
    small.configure({"split": {"seed": 1}})
    assert "cv" in small.pending("results/cv.csv")


def test_a_stage_that_no_model_uses_goes(tmp_path):
    project = Project(tmp_path, BIASES_ONLY)
    project.configure({"models": {"near": {"family": "knn"}}, "data": {"queries": None}})
    stage = min(own for own in project.pending("results/leaderboard.csv") if "stages/" in own)
    project.run(f"results/{stage}")
    project.configure({"models": {"near": None}})
    project.run(RATINGS)
    assert (project.results / "splits").exists() and not (project.results / "stages").exists()

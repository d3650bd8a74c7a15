"""A finished project loses its last results, and the run that makes them again is interrupted."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numba
import pytest
from project import BIASES_ONLY, Project, copy_tree

SUBMISSION = "results/submission.csv"
# In the copied tree, a job that finds this file waits just before it puts its output in place.
PAUSE = """        yield partial
        if final.name == "submission.csv" and Path("pause").exists():
            Path("pause").unlink()
            Path("paused.new").write_text(str(os.getpid()))
            Path("paused.new").rename("paused")
            __import__("time").sleep(120)
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    tree = copy_tree(tmp_path_factory.mktemp("tree"))
    files = tree / "src/blendrec/storage/files.py"
    files.write_text(files.read_text().replace("        yield partial\n", PAUSE))
    project = Project(tmp_path_factory.mktemp("work"), BIASES_ONLY, tree)
    project.run(SUBMISSION)
    return project


@pytest.fixture
def project(finished, tmp_path):
    folder = shutil.copytree(finished.folder, tmp_path / "work")
    (folder / SUBMISSION).unlink()
    return Project(folder, finished.config, finished.workflow)


def interrupt(project, how):
    """Calls `how(run, job)` with process ids, while the submission is half written."""
    (project.folder / "pause").touch()
    with project.start(SUBMISSION) as run:
        while not (project.folder / "paused").exists():
            assert run.poll() is None
            time.sleep(0.05)
        how(run.pid, int((project.folder / "paused").read_text()))
        assert run.wait(100) != 0
    assert not (project.folder / SUBMISSION).exists()


def assert_recovers(project, finished):
    assert "rule fit_baseline" not in project.run(SUBMISSION)
    assert (project.folder / SUBMISSION).read_bytes() == (finished.folder / SUBMISSION).read_bytes()
    assert not list(project.results.rglob(".partial.*"))


def test_ctrl_c(project, finished):
    interrupt(project, lambda run, job: os.killpg(run, signal.SIGINT))
    assert_recovers(project, finished)


def test_a_killed_job(project, finished):
    interrupt(project, lambda run, job: os.kill(job, signal.SIGKILL))
    assert_recovers(project, finished)


def test_a_killed_run_needs_only_an_unlock(project, finished):
    interrupt(project, lambda run, job: os.killpg(run, signal.SIGKILL))
    assert "--unlock" in project.run(SUBMISSION, fails=True)
    project.run("--unlock")
    assert_recovers(project, finished)


def test_a_full_disk(project, finished):
    """results/ is a small file system of the test's own, filled to the last byte."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    script = f"""
        mv results kept && mkdir results && mount -t tmpfs -o size=4m none results || exit
        cp -a kept/. results; cat /dev/zero >results/filler 2>/dev/null
        {shlex.join(project.command(SUBMISSION))} && exit 9
        rm -r kept results/filler; cp -a results kept
        umount results; rmdir results; mv kept results
    """
    options = {"cwd": project.folder, "env": project.environment(), "capture_output": True}
    done = subprocess.run([*private, "bash", "-c", script], text=True, **options)
    assert done.returncode == 0, done.stderr
    assert "blendrec error: [Errno 28]" in done.stderr and "Traceback" not in done.stderr
    assert not (project.folder / SUBMISSION).exists()
    assert_recovers(project, finished)


def test_a_failing_model_loses_no_other(project, finished):
    project.configure({"models": {"wild": {"family": "funksvd", "learning_rate": 1000}}})
    printed = project.run("results/leaderboard.csv", SUBMISSION, fails=True)
    assert "blendrec error: " in printed and "Traceback" not in printed
    assert not list(project.results.glob("predictions/wild/*"))
    assert (project.folder / SUBMISSION).read_bytes() == (finished.folder / SUBMISSION).read_bytes()


def test_a_model_added_later_is_refused_before_any_job(project):
    project.configure({"models": {"dense": {"family": "scsr"}}})
    printed = project.run(fails=True, env=os.environ | {"BLENDREC_MEMORY_GB": "3e-4"})
    assert "The model dense needs about" in printed and "rule split_ratings" not in printed
    assert not list(project.folder.glob(".snakemake/locks/*"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"split": {"sed": 1}}, "`split.sed`: unknown key. Did you mean `seed`?"),
        ({"data": {"ratings": "data/data_train.csv"}}, "snakemake --cores 1 download"),
        ({"data": {"items": "titles.csv"}}, "no file titles.csv, which `data.items` names"),
    ],
)
def test_a_bad_config_stops_before_any_job(tmp_path, override, message):
    project = Project(tmp_path, override)
    printed = project.run(fails=True)
    assert printed.count(message) == 1 and "Traceback" not in printed
    assert not project.results.exists()


def test_a_bad_row_is_all_that_the_command_prints(tmp_path):
    project = Project(tmp_path)
    with project.ratings.open("a") as file:
        file.write("7,8,great\n")
    command = [sys.executable, "-m", "blendrec", "run", project.ratings]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 1
    assert all(part in line for part in (project.ratings.name, "3002", "great"))
    assert [x.name for x in project.results.rglob("*") if x.is_file()] == ["ratings.log"]


def test_jobs_that_compile_side_by_side_never_load_each_others_code(monkeypatch):
    """Both find the index empty, and the first one's index outlives the second one's."""
    from blendrec.kernels import kernel

    def double(x):
        return 2 * x

    for_integers, for_floats = kernel(double), kernel(double)
    for_integers._cache.flush()
    monkeypatch.setattr(for_floats._cache._cache_file, "_load_index", dict)
    monkeypatch.setattr(for_floats._cache._cache_file, "_save_index", lambda overloads: None)
    assert (for_integers(3), for_floats(0.25)) == (6, 0.5)
    later = kernel(double)
    assert later(3) == 6 and sum(later.stats.cache_hits.values()) == 1
    assert later.nopython_signatures[0].return_type == numba.int64

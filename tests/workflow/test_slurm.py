import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from project import Project

from blendrec.config import WORKFLOW, read_yaml
from blendrec.settings import merged
from blendrec.synthetic import write_synthetic

SUBMISSION = "results/submission.csv"
# Each job starts Snakemake twice more, so there is one member for each kind of resources.
FEW = {
    "models": {"pattern_gaussian": None, "item_neighbours": None},
    "blend": {"members": ["pattern_ordinal", "biases"]},
}
DEMO = merged(read_yaml(WORKFLOW / "presets/demo.yaml"), FEW)
needs_slurm = pytest.mark.skipif(
    not os.environ.get("CI") and (os.geteuid() != 0 or not shutil.which("slurmd")),
    reason="needs root and Slurm",
)


def through_slurm(project, *targets, setup="true"):
    """Snakemake's outcome, and what Slurm knows of each job by its rule's name."""
    options = ["--profile", str(WORKFLOW / "profiles/slurm")]
    options += ["--slurm-init-seconds-before-status-checks", "1"]
    command = shlex.join(project.command(*targets, *options, cores=16))
    script = f"{setup} && timeout -s KILL 800 {command}"
    script += "; status=$?; scontrol show job -o >jobs; exit $status"
    done = subprocess.run(
        [WORKFLOW / "scripts/with-slurm.sh", "bash", "-c", script],
        cwd=project.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | {"NODE_MEMORY_MB": "9000"},
    )
    lines = (project.folder / "jobs").read_text().splitlines()
    jobs = (dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if "JobId" in line)
    return done, {re.search("/rule_([a-z_]+)/", job["StdOut"])[1]: job for job in jobs}


def demo(folder):
    command = [sys.executable, "-m", "blendrec.synthetic", folder / "data"]
    subprocess.run(command, check=True)
    return Project(folder, DEMO)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    project = demo(tmp_path_factory.mktemp("one_core"))
    project.run(SUBMISSION, cores=1)
    return (project.folder / SUBMISSION).read_bytes()


@pytest.fixture(scope="module")
def clustered(tmp_path_factory):
    project = demo(tmp_path_factory.mktemp("cluster"))
    project.configure(read_yaml(WORKFLOW / "presets/demo-neural.yaml"))
    neural = [f"results/predictions/{name}/holdout.parquet" for name in ("deeprec", "lightgcn")]
    done, jobs = through_slurm(project, SUBMISSION, *neural)
    assert done.returncode == 0, done.stderr
    return (project.folder / SUBMISSION).read_bytes(), jobs


@needs_slurm
def test_slurm_jobs_ask_for_what_they_need(clustered):
    jobs = clustered[1]
    on_gpu = {rule for rule, job in jobs.items() if "gpu" in job.get("TresPerJob", "")}
    assert on_gpu == {"fit_deeprec", "fit_lightgcn"}
    assert jobs["fit_bfm"]["NumCPUs"] == str(min(8, len(os.sched_getaffinity(0))))
    assert jobs["fit_blend"]["NumCPUs"] == "1"
    megabytes = {rule: int(job["MinMemoryNode"].rstrip("M")) for rule, job in jobs.items()}
    assert megabytes["fit_deeprec"] > megabytes["fit_bfm"] > megabytes["split_ratings"]
    assert all(job["TimeLimit"] != "UNLIMITED" for job in jobs.values())


@needs_slurm
def test_slurm_gives_the_same_submission(clustered, expected):
    assert clustered[0] == expected


@needs_slurm
def test_a_job_runs_on_the_fewer_cores_of_a_partition_that_the_plugin_picks(tmp_path):
    (tmp_path / "partitions.yaml").write_text("partitions: {small: {max_threads: 1}}")
    create = "scontrol create PartitionName=small Nodes=localhost MaxCPUsPerNode=1"
    words = "results/data/ratings.parquet", "--slurm-partition-config", "partitions.yaml"
    done, jobs = through_slurm(Project(tmp_path), *words, setup=create)
    assert done.returncode == 0, done.stderr
    assert (jobs["read_ratings"]["Partition"], jobs["read_ratings"]["NumCPUs"]) == ("small", "1")


@pytest.fixture(scope="module")
def too_large(tmp_path_factory):
    """SCSR on far too many users, after a run that was refused."""
    folder = tmp_path_factory.mktemp("large")
    write_synthetic(folder / "data", users=200_000, items=50, ratings=400_000, queries=10)
    project = Project(folder, {"models": {"dense": {"family": "scsr"}}})
    return project, project.run(fails=True, env=os.environ | {"BLENDREC_MEMORY_GB": "20"})


def test_too_large_a_model_is_refused_before_any_split(too_large):
    project, printed = too_large
    assert re.search(r"error: The model dense needs about [\d,.]+ GB .* limit is 20.0 GB", printed)
    assert not list(project.results.glob("splits/*/*")) + list(project.results.glob("stages/*"))


@needs_slurm
def test_a_clusters_limit_is_its_largest_node(too_large):
    done, jobs = through_slurm(too_large[0], "results/leaderboard.csv")
    assert done.returncode and "the limit is 9.4 GB" in done.stderr
    assert not jobs


@needs_slurm
def test_slurm_answers_for_a_hidden_partition_and_for_a_step_without_its_variables(tmp_path):
    """Snakemake's job steps start without SLURM_MEM_PER_NODE."""
    (tmp_path / "ask.py").write_text(
        "from blendrec.runtime.slurm import *\n"
        "node = largest_node(Destination(('hidden',), gpu=True))\n"
        "print(node.bytes // MIB, node.cores, int(granted_bytes() / MIB))"
    )
    step = f"env -u SLURM_MEM_PER_NODE SINFO_PARTITION=main srun {shlex.quote(sys.executable)}"
    create = "scontrol create PartitionName=hidden Nodes=localhost Hidden=yes MaxCPUsPerNode=1"
    script = f"{create} && salloc --quiet --mem 700 {step} ask.py"
    command = [WORKFLOW / "scripts/with-slurm.sh", "bash", "-c", script]
    printed = subprocess.check_output(command, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    assert printed.split() == ["8000", "1", "700"]


def test_the_plugin_reads_every_setting_of_the_profile():
    plugin = pytest.importorskip("snakemake_executor_plugin_slurm")
    source = "".join(path.read_text() for path in Path(plugin.__file__).parent.glob("*.py"))
    keys = [x for x in read_yaml(WORKFLOW / "profiles/slurm/config.yaml") if x.startswith("slurm-")]
    assert keys
    for key in keys:
        assert f"settings.{key.removeprefix('slurm-').replace('-', '_')}" in source

"""What the workflow submits to made-up Slurm commands, whose sbatch takes notes and no job."""

import os
import re
import shutil

import pytest
from project import BIASES_ONLY, Project

from blendrec.config import WORKFLOW

pytest.importorskip("snakemake_executor_plugin_slurm")
pytest.importorskip("torch")

SINFO = """case "$*" in
*--Node*) printf '%s|UNLIMITED|idle|%s\\n' 'short|900|2' - 'long|2000|3' - \\
    'cards|3000|5' gpu:1 'cards|3500|6' - ;;
*) echo 'short*' ;;
esac"""
COMMANDS = {"sinfo": SINFO, "sbatch": 'echo "$*" >>submitted; exit 1', "squeue": "", "scontrol": ""}
MODELS = {"graph": {"family": "lightgcn"}, "factors": {"family": "als"}}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("split"), BIASES_ONLY)
    project.configure({"models": MODELS})
    (project.folder / "partitions.yaml").write_text("partitions: {long: {max_threads: 3}}")
    project.run("results/splits/holdout/train.parquet")
    return project


@pytest.fixture
def submit(project, tmp_path):
    """Gives what was printed, and each rule's partition, megabytes and cores."""

    def run(*words, commands=COMMANDS | {"sacct": "exit 1"}):
        for name, text in commands.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / name).chmod(0o755)
        for name in "bash", "which":
            (tmp_path / name).symlink_to(shutil.which(name))
        (project.folder / "submitted").write_text("")
        printed = project.run(
            *(f"results/predictions/{name}/holdout.parquet" for name in MODELS),
            *("--profile", str(WORKFLOW / "profiles/slurm"), *words),
            *("--slurm-init-seconds-before-status-checks", "1"),
            cores=16,
            fails=True,
            env=os.environ | {"PATH": str(tmp_path)},
        )
        pattern = r"--comment rule_fit_([a-z]+).* -p (\w+) .*--mem (\d+) .*--cpus-per-task=(\d+)"
        found = re.findall(pattern, (project.folder / "submitted").read_text())
        return printed, {rule: " ".join(asked) for rule, *asked in found}

    return run


@pytest.mark.parametrize(
    ("words", "als", "lightgcn"),
    [
        ("--set-resources fit_lightgcn:slurm_partition=cards", "short 900 2", "cards 3000 1"),
        ("--default-resources slurm_partition=long", "long 2000 3", "long 2000 1"),
    ],
)
def test_each_job_is_sized_for_its_own_partition(submit, words, als, lightgcn):
    printed, asked = submit(*words.split())
    assert asked == {"als": als, "lightgcn": lightgcn}, printed


def test_a_partition_file_bounds_the_jobs(submit):
    printed, asked = submit("--slurm-partition-config", "partitions.yaml")
    assert asked["als"] == "long 2000 3", printed


def test_a_model_too_large_for_its_partition_is_refused(submit):
    printed, asked = submit()
    assert re.search("The model graph needs .* limit is 0.9 GB.*slurm_partition", printed)
    assert not asked


def test_without_sacct_the_run_stops_with_the_cause(submit):
    printed, asked = submit(commands=COMMANDS)
    assert "needs `sacct` on the PATH" in printed and "Traceback" not in printed and not asked

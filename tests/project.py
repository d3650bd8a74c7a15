"""A working folder with small synthetic data, on which tests run the real workflow."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from blendrec.config import WORKFLOW, preset
from blendrec.settings import merged
from blendrec.synthetic import write_synthetic

QUICK = {
    "data": {"ratings": "data/synthetic_ratings.csv", "queries": "data/synthetic_queries.csv"},
    "split": {"folds": 2},
    "models": {"pattern_ordinal": {"iterations": 30}, "pattern_gaussian": {"iterations": 30}},
    # Each ranker is a job per split. tests/workflow/test_events.py runs them all.
    "rankers": dict.fromkeys(preset(None)["rankers"]),
}
# Where the models do not matter, this saves the pattern stage and all other fits.
BIASES_ONLY = {
    "models": {name: None for name in preset(None)["models"] if name != "biases"},
    "blend": {"members": ["biases"], "method": "linear"},
    "rankers": QUICK["rankers"],
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def copy_tree(folder):
    """A copy of the package and the workflow to edit."""
    for name in "src", "workflow", "envs", "presets", "profiles":
        shutil.copytree(
            WORKFLOW / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in "Snakefile", "config.yaml", "pyproject.toml", "README.md":
        shutil.copy2(WORKFLOW / name, folder)
    return folder


class Project:
    def __init__(self, folder, config=None, workflow=WORKFLOW):
        self.folder, self.workflow, self.config = Path(folder), Path(workflow), QUICK
        self.results = self.folder / "results"
        self.ratings, self.queries = (self.folder / path for path in QUICK["data"].values())
        if not self.ratings.exists():
            write_synthetic(self.folder / "data", users=200, items=60, ratings=3000, queries=600)
        self.configure(config or {})

    def configure(self, override):
        self.config = merged(self.config, override)
        path, text = self.folder / "test.yaml", yaml.safe_dump(self.config, sort_keys=False)
        if not path.exists() or path.read_text() != text:  # Another worker may be reading it.
            path.write_text(text)

    def command(self, *words, cores=1):
        fixed = ["-s", str(self.workflow / "Snakefile"), "--configfile", "test.yaml"]
        return [sys.executable, "-m", "snakemake", *words, *fixed, "--cores", str(cores)]

    def environment(self, base=None):
        """A copied tree's package goes before the installed one."""
        own = {} if self.workflow == WORKFLOW else {"PYTHONPATH": str(self.workflow / "src")}
        return dict(os.environ if base is None else base) | own

    def run(self, *words, cores=1, fails=False, env=None):
        """Returns what Snakemake and its jobs printed."""
        done = subprocess.run(
            self.command(*words, cores=cores),
            cwd=self.folder,
            env=self.environment(env),
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def start(self, *words, **options):
        """A run in a process group of its own, which takes signals as a terminal's would."""
        return subprocess.Popen(
            self.command(*words),
            cwd=self.folder,
            env=self.environment(),
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )

    def files(self):
        found = (path for path in self.results.rglob("*") if path.is_file())
        return {path.relative_to(self.results).as_posix() for path in found}

    def pending(self, *targets, **options):
        """The jobs that would run, by their logs' names: `models/biases/holdout`, `blend`…"""
        printed = self.run(*targets, "--dry-run", **options)
        return set(re.findall(r"log: results/logs/(\S+)\.log", printed))

    def table(self, name):
        path = self.results / name
        return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)

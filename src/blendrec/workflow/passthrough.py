"""Joining the words that a user gives Snakemake, after `--`, with ours.

Snakemake's own parser reads them, so every spelling counts. It keeps an option's last value.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from blendrec.config import WORKFLOW
from blendrec.errors import BlendrecError
from blendrec.runtime.memory import MIB, memory_limit
from blendrec.workflow import engine

PROFILES = WORKFLOW / "profiles"
LOCAL_EXECUTORS = None, "local", "dryrun", "touch"
PATH_OPTIONS = (
    "apptainer-prefix",
    "archive",
    "conda-base-path",
    "conda-prefix",
    "directory",
    "export-cwl",
    "generate-unit-tests",
    "jobscript",
    "report",
    "report-metadata",
    "report-stylesheet",
    "runtime-profile",
    "shadow-prefix",
    "slurm-logdir",
    "slurm-partition-config",
    "snakefile",
)


def _located(profile: str) -> str:
    """A profile is a path, or a name that Snakemake looks up in its own folders."""
    return str(Path(profile).absolute()) if Path(profile).exists() else profile


def _take_profiles(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The profiles, which add up and so cannot be overridden, and the other words."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--profile", action="append", default=[])
    found, others = parser.parse_known_args(words)
    # `slurm` means ours, wherever blendrec is installed.
    return [str(PROFILES / name) if name == "slurm" else name for name in found.profile], others


class Passthrough:
    """To be made in the folder where the words were typed, which relative paths start from."""

    def __init__(self, words: Sequence[str]) -> None:
        try:
            self._read(words)
        except engine.ARGUMENT_ERRORS as error:
            raise BlendrecError(f"In the arguments for Snakemake: {error}") from None

    def _read(self, words: Sequence[str]) -> None:
        self.typed = engine.parse_arguments(words)
        named, self.words = _take_profiles(words)
        # If none is typed, SNAKEMAKE_PROFILE may name some.
        self.profiles = [_located(name) for name in named or self.typed.profile or []]
        own = [name for name in (*self.profiles, self._workflow_profile()) if name != "none"]
        self.given = self.typed  # With what the user's profiles add.
        if self.profiles or self.typed.workflow_profile:
            self.given = engine.parse_arguments(self.words, own)
        self.config = engine.config_overrides(self.given)

    def _workflow_profile(self) -> str:
        name = self.typed.workflow_profile or str(PROFILES / "default")
        places = Path(name), Path("profiles", name), PROFILES / name
        return next((str(path.absolute()) for path in places if path.exists()), name)

    def _paths(self) -> list[str]:
        words = []
        for option in PATH_OPTIONS:
            path = getattr(self.typed, option.replace("-", "_"), None)
            if isinstance(path, str | Path):  # A plugin's unset option holds a marker.
                words += [f"--{option}", str(Path(path).expanduser().absolute())]
        return words

    def _local_bounds(self, cores: int) -> list[str]:
        given = self.given
        words = []
        if self.typed.cores is None and self.typed.jobs is None:
            words += ["--cores", str(min(cores, given.cores or given.jobs or cores))]
        if "mem_mb" not in given.resources:
            # Jobs run side by side only while their estimates fit together.
            megabytes = max(1, int(memory_limit() / MIB))
            words += ["--resources", *given.resources.args, f"mem_mb={megabytes}"]
        return words

    def _cluster_bounds(self, cores: int, job_threads: int) -> list[str]:
        """This machine bounds only the jobs that stay on it. `--cores` is here for one job."""
        local_cores, job_cores = self.given.local_cores or cores, self.given.cores or job_threads
        return ["--local-cores", str(local_cores), "--cores", str(job_cores)]

    def command(self, config_file: Path, cores: int, job_threads: int) -> list[str]:
        """Snakemake's arguments, for any folder. `config_file` must already hold `self.config`."""
        words = [*self.words, "--snakefile", str(WORKFLOW / "Snakefile")]
        for profile in self.profiles:
            words += ["--profile", profile]
        words += ["--workflow-profile", self._workflow_profile()]
        if self.given.config:
            words += ["--config"]
        words += ["--configfile", str(config_file.absolute())]
        words += self._paths()
        if self.given.executor in LOCAL_EXECUTORS:
            return words + self._local_bounds(cores)
        return words + self._cluster_bounds(cores, job_threads)

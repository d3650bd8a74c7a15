"""What every job needs: its settings, threads, a log, plain errors and a record of the run."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.runtime.memory import peak_memory
from blendrec.runtime.progress import log
from blendrec.storage.files import write_json
from blendrec.workflow.fingerprint import file_hash

ERROR_PREFIX = "blendrec error: "
PACKAGES = ("blendrec", "numpy", "scipy", "pandas", "pyarrow", "numba", "torch", "myfm", "xgboost")


def _versions() -> dict[str, str]:
    versions = {"python": sys.version.split()[0]}
    for name in (name for name in PACKAGES if name in sys.modules):
        try:
            versions[name] = getattr(sys.modules[name], "__version__", None) or version(name)
        except PackageNotFoundError:
            versions[name] = "not installed"
    return versions


def _hashes(paths: list[Path]) -> dict[str, str]:
    files = (path for path in paths if path.is_file() and "records" not in path.parts[:2])
    return {path.as_posix(): file_hash(path) for path in files}


class Job:
    """A rule's `params.job` is JSON with the job's own `settings` and the hash of its `code`."""

    def __init__(self, snakemake: Any) -> None:
        self.given = json.loads(snakemake.params.job)
        self.settings: dict[str, Any] = self.given["settings"]
        self.facts: dict[str, Any] = {}  # What the job adds to its record.
        self.rule, self.inputs = snakemake.rule, [Path(name) for name in snakemake.input]
        self.outputs = [Path(name) for name in snakemake.output]
        self.lineage = snakemake.params.lineage
        self.started = time.perf_counter()

    def record(self) -> dict[str, Any]:
        seconds = time.perf_counter() - self.started
        return {
            "rule": self.rule,
            "settings": self.settings,
            "data_hash": _hashes(self.inputs),
            "output_hash": _hashes(self.outputs),
            "code_hash": self.given["code"],
            "lineage": self.lineage,
            "versions": _versions(),
            "threads": parallel.thread_count(),
            "seconds": seconds,
            "cpu_seconds": time.process_time(),
            "peak_bytes": peak_memory(),
        } | self.facts


@contextmanager
def logged(snakemake: Any) -> Iterator[None]:
    """Progress and errors go to the console and the log."""
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(logging.StreamHandler())
    logging.raiseExceptions = False  # On a full disk, the log cannot take the message either.
    try:
        log.addHandler(logging.FileHandler(snakemake.log[0], "w", encoding="utf-8"))
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except (BlendrecError, OSError, MemoryError) as error:
        log.error("%s%s", ERROR_PREFIX, str(error) or "out of memory")
        sys.exit(1)
    except Exception:
        log.exception("%s%s failed unexpectedly.", ERROR_PREFIX, snakemake.rule)
        sys.exit(1)


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """The record is written last, after success."""
    with logged(snakemake), parallel.threads(snakemake.threads):
        job = Job(snakemake)
        yield job
        write_json(job.record(), snakemake.output.record)

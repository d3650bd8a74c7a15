"""Running one step as a job, with threads, a log, plain errors and a record of the run."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

from blendrec import families, parallel
from blendrec.errors import ERROR_PREFIX, BlendrecError
from blendrec.runtime.memory import peak_memory
from blendrec.runtime.progress import log
from blendrec.storage import store
from blendrec.storage.files import write_json
from blendrec.workflow import results
from blendrec.workflow.fingerprint import file_hash

PACKAGES = (
    "blendrec",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "numba",
    "torch",
    "myfm",
    "xgboost",
    "lightgbm",
)


def _versions() -> dict[str, str]:
    versions = {"python": sys.version.split()[0]}
    for name in (name for name in PACKAGES if name in sys.modules):
        try:
            versions[name] = getattr(sys.modules[name], "__version__", None) or version(name)
        except PackageNotFoundError:
            versions[name] = "not installed"
    return versions


def _hashes(names: list[str]) -> dict[str, str]:
    files = filter(Path.is_file, map(Path, names))
    return {path.as_posix(): file_hash(path) for path in files if "records" not in path.parts[:2]}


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


def _arguments(function: Any, job: dict[str, Any], sources: list[str]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    arguments = {name: results.load(hints[name], own) for name, own in job["inputs"].items()}
    for name, value in job["settings"].items():
        if name == "content":
            arguments["sources"] = sources
        else:
            arguments[name] = store.from_tree(hints[name], value)
    if "journal" in job:
        arguments["journal"] = Path(job["journal"])
    return arguments


def run_step(snakemake: Any) -> None:
    """`params.job` is from `Wiring.job`. The record is written last, after success."""
    with logged(snakemake), parallel.threads(snakemake.threads):
        job = json.loads(snakemake.params.job)
        families.restore(snakemake.params.families)
        function, started = resolve_name(job["function"]), time.perf_counter()
        outputs = function(**_arguments(function, job, snakemake.params.sources))
        facts = outputs.pop("record", {})
        for key, value in outputs.items():
            path = snakemake.params.published if key == "published" else snakemake.output[key]
            results.save(value, Path(path))
        seconds = time.perf_counter() - started
        record = {
            "rule": snakemake.rule,
            "step": job["step"],
            "settings": job["settings"],
            "data_hash": _hashes(snakemake.input),
            "output_hash": _hashes(snakemake.output),
            "code_hash": job["code"],
            "lineage": job["lineage"],
            "versions": _versions(),
            "threads": parallel.thread_count(),
            "seconds": seconds,
            "cpu_seconds": time.process_time(),
            "peak_bytes": peak_memory(),
        }
        write_json(record | facts, snakemake.output.record)

"""Removing the results of earlier runs that the present files, settings and code contradict."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from blendrec.errors import BlendrecError
from blendrec.storage import store
from blendrec.storage.files import clear_abandoned, read_json, remove_and_prune
from blendrec.workflow.fingerprint import file_hash
from blendrec.workflow.places import RESULTS, RuleFiles, existing
from blendrec.workflow.plan import Plan
from blendrec.workflow.wiring import Wiring

IN_A_FOLDER = store.STATE, "*.npy", ".snakemake_timestamp"


def _our_record(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        match read_json(path):
            case {"rule": _, "code_hash": _, "data_hash": _} as record:
                return record
    return None


def _has_content(path: Path, expected: str) -> bool:
    return path.is_file() and file_hash(path) == expected


def _is_current(plan: Plan, wiring: Wiring, record: dict[str, Any]) -> bool:
    try:
        name, wildcards = record["step"]
        describe = getattr(plan, name, None)
        return bool(describe and wiring.job(describe(**wildcards))["lineage"] == record["lineage"])
    except KeyError:  # An earlier release's record, or a model or stage that has been dropped.
        return False
    except BlendrecError:  # It cannot be planned, as without queries, so its input tables decide.
        return all(_has_content(Path(name), own) for name, own in record["data_hash"].items())


def _recorded(rules: Collection[RuleFiles]) -> list[tuple[Path, list[Path]]]:
    """Each record with its job's other outputs and log. A job comes after those it read from."""
    found: dict[Path, list[Path]] = {}
    for outputs, log, published in rules:
        if not published:
            others = [own for own in (*outputs.values(), log) if own != outputs["record"]]
            for path, wildcards in existing(outputs["record"]).items():
                found[path] = [Path(own.format(**wildcards)) for own in others]
    return sorted(found.items(), key=lambda item: item[0].lstat().st_mtime)


def _as_written(outputs: list[Path], record: dict[str, Any]) -> Iterator[Path]:
    """Neither a file that the user has changed since, nor one that they put in a job's folder."""
    for path in outputs:
        expected = record.get("output_hash", {}).get(path.as_posix())
        if path.is_dir():
            yield from (file for name in IN_A_FOLDER for file in sorted(path.rglob(name)))
        elif expected is None or _has_content(path, expected):
            yield path


def remove_stale(plan: Plan, wiring: Wiring, in_run: Collection[str]) -> int:
    """`in_run` are the records that this run has made or checked. Returns the count of jobs."""
    count = 0
    for path, outputs in _recorded(wiring.rules.values()):
        record = None if path.as_posix() in in_run else _our_record(path)
        if record and not _is_current(plan, wiring, record):
            for file in [*_as_written(outputs, record), path]:
                clear_abandoned(file.parent)
                remove_and_prune(file, below=RESULTS)
            count += 1
    return count


def outdated(plan: Plan, wiring: Wiring, in_run: Collection[str]) -> Iterator[str]:
    """The published results that are stale. They stay, since a live product may read them."""
    for outputs, _, result in wiring.rules.values():
        if result and outputs["record"] not in in_run:
            record = _our_record(Path(outputs["record"]))
            if Path(result).exists() and not (record and _is_current(plan, wiring, record)):
                yield result

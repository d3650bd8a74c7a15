"""Writing files whole or not at all."""

import json
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

lazy import psutil

PathLike = str | os.PathLike[str]

MODEL_FILES = "model.json", "blendrec.npz"
"""A saved model's manifest and archive."""

PARTIAL = re.compile(r"\.partial\.(?P<host>[0-9a-f]{8})\.(?P<process>\d+)\.[0-9a-f]{8}\..+")
"""A temporary name says who writes it, so that others can tell when it is abandoned."""

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_DAY = 24 * 60 * 60


def _partial_beside(final: Path) -> Path:
    return final.with_name(f".partial.{_HOST}.{os.getpid()}.{secrets.token_hex(4)}.{final.name}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_and_prune(file: Path, below: Path) -> None:
    """Remove a file, and the folders between it and `below` that this leaves empty."""
    file.unlink(missing_ok=True)
    for folder in file.relative_to(below).parents[:-1]:
        with suppress(OSError):  # It holds more, or an interrupted call has removed it.
            (below / folder).rmdir()


def _has_ended(process: int) -> bool:
    try:
        return psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def clear_abandoned(folder: Path) -> None:
    """Remove what killed writers left. One on another machine is given a day."""
    for path in folder.glob(".partial.*"):
        if writer := PARTIAL.fullmatch(path.name):
            with suppress(FileNotFoundError, PermissionError):
                ended = writer["host"] == _HOST and _has_ended(int(writer["process"]))
                if ended or path.lstat().st_mtime < time.time() - _DAY:
                    _remove(path)


@contextmanager
def atomic(path: PathLike, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, which replaces `path` if the block succeeds.

    Of several writers of a file the last one wins, and a reader always finds it whole. A folder
    cannot replace a full one. A `durable` file is on the disk before it takes the old one's place.
    """
    final = Path(path).absolute()
    final.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(final.parent)
    partial = _partial_beside(final)
    try:
        yield partial
        if durable:
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        partial.replace(final)
    finally:
        _remove(partial)


def write_json(content: Any, path: PathLike, durable: bool = False) -> None:
    with atomic(path, durable) as partial:
        partial.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())

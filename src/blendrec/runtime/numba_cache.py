"""Numba's disk cache, made safe for upgrades, read-only installs and jobs that run side by side.

This is the one module that touches the cache's private parts.
"""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
lazy from platformdirs import user_cache_path

_config: Any = numba.config


def _private(folder: Path) -> Path:
    """A cache holds code that we run, so no other user may have made it or be able to change it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.lstat()
    if hasattr(os, "getuid"):
        others_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        if status.st_uid != os.getuid() or others_write or folder.is_symlink():
            raise PermissionError(folder)
    return folder


def _in_install() -> Path:
    return Path(_config.CACHE_DIR or Path(__file__).parents[1] / "__pycache__")


def _in_home() -> Path:
    return _private(user_cache_path("blendrec", appauthor=False))


def _in_temp() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else "user"  # Windows has one for each user.
    return _private(Path(tempfile.gettempdir(), f"blendrec-{user}"))


@cache
def _folder() -> Path | None:
    """The first that can be written."""
    places: list[Callable[[], Path]] = [_in_install, _in_home, _in_temp]
    for place in places:
        with suppress(OSError, RuntimeError):  # The latter if the user has no home.
            folder = place() / "numba"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def enable_caching(dispatcher: Any, helpers_hash: str) -> None:
    """Keep compiled code until its own file or `helpers_hash` changes, if a folder can take it."""
    if _config.DISABLE_JIT or not _folder():
        return
    before, _config.CACHE_DIR = _config.CACHE_DIR, str(_folder())
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # Numba cannot write this module's part of the folder.
        return
    finally:
        _config.CACHE_DIR = before
    files = dispatcher._cache._cache_file
    # Numba drops an index with another stamp, in whichever folder it has settled on.
    files._source_stamp = files._source_stamp, helpers_hash
    # Numba numbers a kernel's files from 1, and lists a file in its index before writing it. So the
    # index could point to another job's code for other types, or to code from before an edit. With
    # names that no other process uses, the worst case is a missing file and a second compile.
    files._data_name_pattern = files._data_name_pattern.replace("{", f"{uuid4().hex[:12]}.{{")

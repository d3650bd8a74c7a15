"""Writing files whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, which replaces `path` if the block succeeds.

    The name is fixed, so the next attempt clears what a killed one left.
    """
    final = Path(path).absolute()
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial.{final.name}")
    _remove(partial)
    try:
        yield partial
        if partial.is_dir():
            _remove(final)
        partial.replace(final)
    finally:
        _remove(partial)


def write_json(content: Any, path: PathLike) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())

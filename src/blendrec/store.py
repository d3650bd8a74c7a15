"""Saving dataclasses as a folder of `.npy` arrays and one JSON file, without pickle.

A field is an array, a JSON value, a `Settings`, another dataclass, a dict of arrays, or None.
Type hints say what to rebuild, so a folder cannot name code to run. Where a hint is abstract, the
class's `stored_types` looks the real type up in one of our tables.
"""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np

from blendrec.files import PathLike, atomic, read_json, write_json
from blendrec.settings import Settings

T = TypeVar("T")

NOT_STORED = {"stored": False}
"""Field metadata for a cache that is left out, and comes back as the field's default."""

STATE = "state.json"


def _pack(value: Any, name: str, folder: Path) -> Any:
    if isinstance(value, np.ndarray):
        np.save(folder / f"{name}.npy", value, allow_pickle=False)
        return {"array": name}
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {
            field.name: _pack(
                getattr(value, field.name), f"{name}.{field.name}".lstrip("."), folder
            )
            for field in fields(value)
            if field.metadata != NOT_STORED
        }
    if isinstance(value, dict):
        return {key: _pack(item, f"{name}.{key}", folder) for key, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(packed: Any, hint: Any, folder: Path) -> Any:
    if not isinstance(packed, dict):
        return packed
    if packed.keys() == {"array"}:
        path = folder / f"{Path(packed['array']).name}.npy"
        # Mapped copy-on-write: pages load on use, and kernels see an ordinary writable array.
        return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    for kind in (hint, *get_args(hint)):
        if isinstance(kind, type) and issubclass(kind, Settings):
            return kind.model_validate(packed)
        if isinstance(kind, type) and is_dataclass(kind):
            hints = get_type_hints(kind)
            if hasattr(kind, "stored_types"):
                hints |= kind.stored_types(packed)
            return kind(**{key: _unpack(item, hints[key], folder) for key, item in packed.items()})
    return {key: _unpack(item, None, folder) for key, item in packed.items()}


def save(value: Any, folder: PathLike) -> None:
    with atomic(folder) as partial:
        partial.mkdir()
        write_json(_pack(value, "", partial), partial / STATE)


def load(kind: type[T], folder: PathLike) -> T:
    return _unpack(read_json(Path(folder) / STATE), kind, Path(folder))

"""Saving dataclasses as JSON and NumPy arrays, without pickle.

A field is an array, a JSON value, a `Settings`, another dataclass, a dict of these, or None. A
*tree* is the same with dicts in place of classes. Type hints say what to rebuild from it, so a file
cannot name code to run. Where a hint is abstract, the class's `stored_types` looks the real type up
in one of our tables.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from blendrec.errors import BlendrecError
from blendrec.settings import Settings
from blendrec.storage.files import PathLike, atomic

NOT_STORED = {"stored": False}
"""Field metadata for a cache that is left out, and comes back as the field's default."""

STATE = "state.json"
ARRAY = "@array"


Keys = Callable[[type], dict[str, str]]
"""For a class, the field under each key of its tree."""


def field_keys(kind: type) -> dict[str, str]:
    return {own.name: own.name for own in fields(kind) if own.metadata != NOT_STORED}


def to_tree(value: Any, keys: Keys = field_keys) -> Any:
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {key: to_tree(getattr(value, name), keys) for key, name in keys(type(value)).items()}
    if isinstance(value, dict):
        return {key: to_tree(item, keys) for key, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def from_tree(hint: Any, tree: Any, keys: Keys = field_keys) -> Any:
    if not isinstance(tree, dict):
        return tree
    if get_origin(hint) in (dict, Mapping):
        return {key: from_tree(get_args(hint)[1], item, keys) for key, item in tree.items()}
    for kind in (hint, *get_args(hint)):
        if isinstance(kind, type) and issubclass(kind, Settings):
            return kind.model_validate(tree)
        if isinstance(kind, type) and is_dataclass(kind):
            hints, names = get_type_hints(kind), keys(kind)
            if hasattr(kind, "stored_types"):
                hints |= kind.stored_types(tree)
            return kind(**{names[k]: from_tree(hints[names[k]], x, keys) for k, x in tree.items()})
    return tree


def encode(tree: Any) -> tuple[bytes, dict[str, np.ndarray]]:
    """JSON that names the tree's arrays, and the arrays by name. A shared one is there once."""
    arrays: dict[str, np.ndarray] = {}
    names: dict[int, str] = {}

    def refer(array: Any) -> dict[str, str]:
        if not isinstance(array, np.ndarray):
            raise BlendrecError(
                f"A fitted model cannot hold a {type(array).__name__}, since nothing is pickled. "
                "Keep NumPy arrays, JSON values, settings, and dicts and dataclasses of these."
            )
        name = names.setdefault(id(array), f"{len(arrays)}.npy")
        arrays[name] = array
        return {ARRAY: name}

    return json.dumps(tree, default=refer, indent=1).encode(), arrays


def decode(text: bytes, read_array: Callable[[str], np.ndarray]) -> Any:
    return json.loads(text, object_hook=lambda own: read_array(own[ARRAY]) if ARRAY in own else own)


def save(value: Any, folder: PathLike) -> None:
    """For work that jobs pass on. A user's model is in `blendrec.serving.saved`."""
    text, arrays = encode(to_tree(value))
    with atomic(folder) as partial:
        partial.mkdir()
        (partial / STATE).write_bytes(text)
        for name, array in arrays.items():
            np.save(partial / name, array, allow_pickle=False)


def load[T](kind: type[T], folder: PathLike) -> T:
    def mapped(name: str) -> np.ndarray:
        # Copy-on-write: pages load on use, and kernels see an ordinary writable array.
        return np.asarray(np.load(Path(folder, name), mmap_mode="c", allow_pickle=False))

    return from_tree(kind, decode(Path(folder, STATE).read_bytes(), mapped))

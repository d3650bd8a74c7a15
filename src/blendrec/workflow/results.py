"""A step's results as files. The suffix says how each is kept, and a folder holds a dataclass."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from blendrec.storage import store
from blendrec.storage.files import atomic, read_json, write_json
from blendrec.storage.parquet import read_table, write_table
from blendrec.storage.spreadsheets import write_csv

WRITERS: dict[str, Any] = {".parquet": write_table, ".json": write_json, ".csv": write_csv}


class _OnDisk(Mapping[str, Any]):
    """Reads at each access, so that a job need not hold every model's predictions at once."""

    def __init__(self, hint: Any, paths: dict[str, Any]) -> None:
        self.hint, self.paths = hint, paths

    def __getitem__(self, key: str) -> Any:
        return load(self.hint, self.paths[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def load(hint: Any, paths: Any) -> Any:
    """An argument with this type hint, from a path, or from lists and dicts of paths."""
    if isinstance(paths, list):
        return [load(get_args(hint)[0], own) for own in paths]
    if isinstance(paths, dict):
        return _OnDisk(get_args(hint)[1], paths)
    kind = get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint
    path = Path(paths)
    if kind is Path:
        return path
    if path.suffix == ".parquet":
        return read_table(path, columns=list(get_args(kind)[1:]) or None)
    if path.suffix == ".json":
        return read_json(path)
    return kind.load(path) if hasattr(kind, "load") else store.load(kind, path)


def save(value: Any, path: Path) -> None:
    if hasattr(type(value), "save"):
        value.save(path)
    elif isinstance(value, str):
        with atomic(path) as partial:
            partial.write_text(value, encoding="utf-8")
    else:
        WRITERS.get(path.suffix, store.save)(value, path)

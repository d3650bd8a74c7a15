"""Hashes of what a result depends on and Snakemake does not watch: file content and our code."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from blendrec.storage.files import PathLike

_SOURCES = Path(__file__).parents[2]

TABLES = {"blendrec", "blendrec.models", "blendrec.stages", "blendrec.blend"}
"""These only list other modules, so a new line in them changes no result."""


def file_hash(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _source(module: str) -> Path | None:
    base = _SOURCES.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _imported(statements: Iterable[ast.AST], package: str) -> Iterator[str]:
    """Absolute names of all that the statements, in a module of `package`, may import."""
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            yield from _imported(node.orelse, package)
        else:
            inner = (x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.expr))
            yield from _imported(inner, package)


def _our_files(modules: Iterable[str]) -> set[Path]:
    ours = (name for name in modules if name.startswith("blendrec.") and name not in TABLES)
    return {path for path in map(_source, ours) if path}


@cache
def _read(path: Path) -> tuple[bytes, set[Path]]:
    source = path.read_bytes()
    folders = path.parent.relative_to(_SOURCES).parts if path.is_relative_to(_SOURCES) else ()
    imported = _imported(ast.parse(source).body, package=".".join(folders))
    return hashlib.sha256(source).digest(), _our_files(imported)


@cache
def code_hash(*code: str | Path) -> str:
    """Of these modules and scripts, and all of ours that they import, lazily too."""
    seen: set[Path] = set()
    pending = {own for own in code if isinstance(own, Path)} | _our_files(map(str, code))
    while pending:
        seen |= pending
        pending = {*_read(path)[1] for path in pending} - seen
    return hashlib.sha256(b"".join(sorted(_read(path)[0] for path in seen))).hexdigest()[:16]

"""Hashes of what a result depends on and Snakemake does not watch: file content and our code."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from blendrec.files import PathLike

_SOURCES = Path(__file__).parents[1]

TABLES = {"blendrec", "blendrec.models", "blendrec.blend"}
"""These only list other modules, so a new line in them changes no result."""


def file_hash(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _source(module: str) -> Path | None:
    base = _SOURCES.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _imported(statements: Iterable[ast.AST]) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module or "", *(f"{node.module}.{a.name}" for a in node.names))
        elif getattr(getattr(node, "test", None), "id", "") != "TYPE_CHECKING":
            yield from _imported(
                x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.expr)
            )


def _our_files(modules: Iterable[str]) -> set[Path]:
    ours = (name for name in modules if name.startswith("blendrec.") and name not in TABLES)
    return {path for path in map(_source, ours) if path}


@cache
def _read(path: Path) -> tuple[bytes, set[Path]]:
    source = path.read_bytes()
    return hashlib.sha256(source).digest(), _our_files(_imported(ast.parse(source).body))


@cache
def code_hash(script: Path, *modules: str) -> str:
    """Of a script, these modules, and all of ours that they import, in functions too."""
    seen: set[Path] = set()
    pending = {script} | _our_files(modules)
    while pending:
        seen |= pending
        pending = {found for path in pending for found in _read(path)[1]} - seen
    return hashlib.sha256(b"".join(sorted(_read(path)[0] for path in seen))).hexdigest()[:16]

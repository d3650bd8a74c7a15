"""Hashes of what a result depends on and Snakemake does not watch: file content and our code."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

from blendrec.storage.files import PathLike

_SOURCES = Path(__file__).parents[2]

TABLES = {"blendrec", "blendrec.models", "blendrec.rankers", "blendrec.stages", "blendrec.blend"}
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


def _imports_of(path: Path, source: bytes) -> Iterator[str]:
    """Outside blendrec, relative imports only need to resolve to something that is not ours."""
    is_ours = path.is_relative_to(_SOURCES / "blendrec")
    folders = path.parent.relative_to(_SOURCES).parts if is_ours else ["_"] * len(path.parts)
    try:
        return _imported(ast.parse(source).body, package=".".join(folders))
    except SyntaxError:  # A user's package may hold a file that it never imports.
        return iter(())


@cache
def _read(path: Path) -> tuple[bytes, set[Path]]:
    source = path.read_bytes()
    return hashlib.sha256(source).digest(), _our_files(_imports_of(path, source))


def _files_under(path: Path) -> set[Path]:
    """Those of the package or the module that is found at this path, less its suffix."""
    return {own for own in (*path.rglob("*.py"), path.with_suffix(".py")) if own.is_file()}


def _with_neighbours(file: Path) -> set[Path]:
    """And the modules and packages in its folder that it imports, directly or not."""
    seen, pending = set[Path](), {file}
    while pending:
        seen |= pending
        names = {x.partition(".")[0] for own in pending for x in _imports_of(own, own.read_bytes())}
        pending = {*_files_under(file.parent / name) for name in names - {"blendrec"}} - seen
    return seen


@cache
def own_code(module: str) -> list[Path]:
    """The files behind a user's family, from its file or its module. A package counts whole."""
    if module.endswith(".py"):
        return sorted(_with_neighbours(Path(module)))
    spec = find_spec(module.partition(".")[0]) if module else None
    if spec is None or spec.name == "blendrec":
        return []
    places = spec.submodule_search_locations or [str(spec.origin).removesuffix(".py")]
    return sorted({*_files_under(Path(place)) for place in places})


@cache
def code_hash(*code: str | Path) -> str:
    """Of these modules and scripts, and all of ours that they import, lazily too."""
    seen: set[Path] = set()
    pending = {own for own in code if isinstance(own, Path)} | _our_files(map(str, code))
    while pending:
        seen |= pending
        pending = {*_read(path)[1] for path in pending} - seen
    return hashlib.sha256(b"".join(sorted(_read(path)[0] for path in seen))).hexdigest()[:16]

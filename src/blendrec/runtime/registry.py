"""Tables of families, stages and blenders. Entries are text, so a job imports only what it runs."""

import hashlib
import sys
from collections.abc import Mapping
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

from blendrec.errors import BlendrecError


def _module_of(file: Path) -> ModuleType:
    """Named by its content, so that it hides no other module, and an edited file is read anew."""
    source = file.read_bytes()
    name = f"own_{hashlib.sha256(bytes(file) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        if str(file.parent) not in sys.path:  # It may import its neighbours.
            sys.path.append(str(file.parent))
        spec: Any = spec_from_file_location(name, file)
        module = sys.modules[name] = module_from_spec(spec)
        try:  # The loader would take cached bytecode for current by its date.
            exec(compile(source, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


class Entry(NamedTuple):
    target: str | type  # module:Class. A user's may be file.py:Class, or the class itself.
    threaded: bool = True  # Whether a job can use more than one core.
    environment: str = "core"  # A file in envs/.
    is_own: bool = False  # Whether a user registered it.

    @property
    def module(self) -> str:
        """Or the path of its file."""
        if isinstance(self.target, type):
            return self.target.__module__
        return self.target.rpartition(":")[0]

    @property
    def file(self) -> Path | None:
        return Path(self.module).expanduser().absolute() if self.module.endswith(".py") else None

    def load(self) -> Any:
        if isinstance(self.target, type):
            return self.target
        if self.file:
            return getattr(_module_of(self.file), self.target.rpartition(":")[2])
        return resolve_name(self.target)

    def anchored(self) -> Entry:
        """The same from any working folder."""
        if self.file is None:
            return self
        return self._replace(target=f"{self.file}:{str(self.target).rpartition(':')[2]}")


def saved_class(table: Mapping[str, Entry], name: str, what: str) -> type:
    """A file names only an entry of one of our tables, and never a module."""
    if name not in table:
        raise BlendrecError(
            f"The saved model needs the {what} `{name}`, which is not one of blendrec's. A saved "
            "model never imports code, so say where the class is: `--family NAME=FILE.py:CLASS`, "
            "or `families={NAME: CLASS}` in `blendrec.load`."
        )
    return table[name].load()

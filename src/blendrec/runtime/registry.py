"""Tables of families, stages and blenders. Entries are text, so a job imports only what it runs."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from blendrec.errors import BlendrecError


class Entry(NamedTuple):
    target: str  # module:class
    threaded: bool = True  # Whether a job can use more than one core.
    environment: str = "core"  # A file in envs/.

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def load(self) -> Any:
        return resolve_name(self.target)


def saved_class(table: Mapping[str, Entry], name: str, what: str) -> type:
    """A file names only an entry of one of our tables, and never a module."""
    if name not in table:
        raise BlendrecError(f"The saved model needs the {what} `{name}`, which is not installed.")
    return table[name].load()

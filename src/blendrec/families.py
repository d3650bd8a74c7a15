"""Users' own families, rankers and stages, which join our tables under the names that they give."""

import re
import traceback
from collections.abc import Mapping
from pkgutil import resolve_name

from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES, OUTSIDE
from blendrec.rankers import RANKERS
from blendrec.runtime.registry import Entry
from blendrec.stages import STAGES

type Families = Mapping[str, str | type]
"""By name: `file.py:Class`, `package.module:Class`, or the class itself."""

TABLES = {
    "blendrec.models.base:Model": FAMILIES,
    "blendrec.rankers.base:Ranker": RANKERS,
    "blendrec.stages.base:Stage": STAGES,
}
"""By the base class of their entries."""


def _loaded(entry: Entry) -> type:
    if not entry.module:
        raise BlendrecError("write it as file.py:Class, or as package.module:Class.")
    try:
        return entry.load()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [own for own in frames if own.name == "<module>" and own.line]
        place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
        raise BlendrecError(
            f"{entry.target} cannot be loaded. {type(error).__name__}: {error}{place}"
        ) from error


def _table_for(kind: type) -> dict[str, Entry]:
    bases = [
        own for own in TABLES if isinstance(kind, type) and issubclass(kind, resolve_name(own))
    ]
    if not bases:
        raise BlendrecError(f"{kind!r} must be a subclass of one of {', '.join(TABLES)}.")
    if "__dataclass_fields__" not in vars(kind):
        raise BlendrecError(f"{kind.__name__} needs @dataclass(frozen=True), to be saved.")
    lacking = sorted(getattr(kind, "__abstractmethods__", ()))
    if not hasattr(kind, "Params"):
        lacking.append("Params")
    if lacking:
        raise BlendrecError(f"{kind.__name__} must define {', '.join(lacking)}.")
    return TABLES[bases[0]]


def _register(name: str, target: str | type) -> None:
    is_ours = any(name in table and not table[name].is_own for table in TABLES.values())
    if is_ours or name == OUTSIDE or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise BlendrecError("give it a name of letters, digits and _ that blendrec does not use.")
    entry = Entry(target, is_own=True).anchored()
    _table_for(_loaded(entry))[name] = entry


def register(families: Families) -> None:
    """Import each, and add it to its table for the rest of this process."""
    for name, target in families.items():
        try:
            _register(name, target)
        except BlendrecError as error:
            raise BlendrecError(f"The family `{name}`: {error}") from error.__cause__


def registered() -> dict[str, dict[str, str]]:
    """For `restore` in another process."""
    return {
        base: {name: str(entry.target) for name, entry in table.items() if entry.is_own}
        for base, table in TABLES.items()
    }


def restore(entries: Mapping[str, Mapping[str, str]]) -> None:
    """Nothing is imported until it is used."""
    for base, own in entries.items():
        TABLES[base] |= {name: Entry(target, is_own=True) for name, target in own.items()}

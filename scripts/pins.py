"""`make pins`: write constraints.txt from the installed versions of what blendrec can require."""

import tomllib
from importlib.metadata import requires, version
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
OURS = list(chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()))
# Later Pythons need another release of these.
OLD, NEW = "; python_version < '3.12'", "; python_version >= '3.12'"
BY_PYTHON = {"myfm": [f"myfm==0.5.0{NEW}"], "setuptools": []}

pending, seen = [("blendrec", "")], set()
while pending:
    name, extra = pending.pop()
    if (name, extra) not in seen:
        seen.add((name, extra))
        for need in map(Requirement, OURS if name == "blendrec" else requires(name) or []):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(need.name), x) for x in need.extras or [""]]

lines = ["# Written by `make pins`. As pip constraints, these fix versions and install nothing."]
for name in sorted({name for name, _ in seen} - {"blendrec"}):
    pin = f"{name}=={version(name).partition('+')[0]}"
    lines += [pin + OLD, *BY_PYTHON[name]] if name in BY_PYTHON else [pin]
Path("constraints.txt").write_text("\n".join(lines) + "\n")

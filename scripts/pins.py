"""`make pins`: write constraints.txt from the installed versions of what blendrec can require."""

import tomllib
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
OURS = PROJECT["dependencies"] + [*extra for extra in PROJECT["optional-dependencies"].values()]
# These come with torch, in the versions that suit its build.
TORCH_BRINGS = ("cuda-", "nvidia-", "triton")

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
    if not name.startswith(TORCH_BRINGS):
        lines.append(f"{name}=={version(name).partition('+')[0]}")
Path("constraints.txt").write_text("\n".join(lines) + "\n")

"""The limits that Linux control groups, as in a container, put on this process."""

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PROCESS = Path("/proc/self")


def _text(path: Path) -> str:
    """Empty where there is no such file: off Linux, in the root group, or in the other version."""
    try:
        return path.read_text("utf-8", "surrogateescape")
    except OSError:
        return ""


def _own_groups() -> dict[str, PurePosixPath]:
    """By controller in version 1. Version 2 has one group, under the empty name."""
    lines = (line.split(":", 2) for line in _text(PROCESS / "cgroup").splitlines())
    return {name: PurePosixPath(path) for _, names, path in lines for name in names.split(",")}


def _folders(controller: str) -> Iterator[Path]:
    """Of this process's group, and of each one above it that is mounted. All their limits hold."""
    groups = _own_groups()
    for line in _text(PROCESS / "mountinfo").splitlines():
        mount, _, system = line.partition(" - ")
        root, folder = mount.split(" ")[3:5]
        kind, *_, options = system.split(" ")
        if kind == "cgroup2":
            group = groups.get("")
        elif kind == "cgroup" and controller in options.split(","):
            group = groups.get(controller)
        else:
            continue
        # A container may have a part of the tree mounted, which starts at `root`.
        if group and group.is_relative_to(root):
            inner = group.relative_to(root)
            yield from (Path(folder, level) for level in (inner, *inner.parents))


def _limit(text: str) -> float:
    """No limit is written as `max` or -1."""
    return int(text) if text.strip().isdecimal() else math.inf


def memory_bytes() -> float:
    limits = [math.inf]
    for folder in _folders("memory"):
        limits.append(_limit(_text(folder / "memory.max")))
        limits.append(_limit(_text(folder / "memory.limit_in_bytes")))
        # Version 1 also gives the least limit of the groups above, mounted or not.
        inherited = _text(folder / "memory.stat").partition("hierarchical_memory_limit ")[2]
        limits.append(_limit(inherited.partition("\n")[0]))
    return min(limits)


def cpu_quota() -> float:
    """In cores, which may be a fraction."""
    quotas = [math.inf]
    for folder in _folders("cpu"):
        files = "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"
        if words := " ".join(_text(folder / name) for name in files).split():
            quota, period = words
            quotas.append(_limit(quota) / int(period))
    return min(quotas)

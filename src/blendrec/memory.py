"""Refusing work that cannot fit in memory."""

import os
import resource
from pathlib import Path

import psutil

from blendrec.errors import BlendrecError
from blendrec.ratings import Shape

LIMIT_VARIABLE = "BLENDREC_MEMORY_GB"


def memory_limit() -> float:
    """Bytes that one job may use: the user's own limit, or else the machine's or container's."""
    if os.environ.get(LIMIT_VARIABLE):
        return float(os.environ[LIMIT_VARIABLE]) * 1e9
    container = Path("/sys/fs/cgroup/memory.max")
    cap = container.read_text().strip() if container.exists() else "max"
    return min(psutil.virtual_memory().total, float("inf") if cap == "max" else float(cap))


def require_memory(what: str, needed: float, shape: Shape) -> None:
    limit = memory_limit()
    if needed > limit:
        raise BlendrecError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory for {shape.users:,} users, "
            f"{shape.items:,} items and {shape.ratings:,} ratings, and the limit is "
            f"{limit / 1e9:,.1f} GB. Choose another model or less data, or set {LIMIT_VARIABLE} "
            "if the limit is wrong."
        )


def peak_memory() -> int:
    """The most bytes that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's getrusage would count the parent's memory at the fork.
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

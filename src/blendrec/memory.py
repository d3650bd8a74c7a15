"""Refusing work that cannot fit in memory."""

import os
import resource
from contextlib import suppress
from pathlib import Path

import psutil

from blendrec.errors import BlendrecError
from blendrec.ratings import Shape

LIMIT_VARIABLE = "BLENDREC_MEMORY_GB"
MIB = 2**20


def own_limit() -> float | None:
    """The user's limit in bytes, which overrides every other."""
    given = os.environ.get(LIMIT_VARIABLE)
    if not given:
        return None
    with suppress(ValueError):
        if float(given) > 0:
            return float(given) * 1e9
    raise BlendrecError(f"{LIMIT_VARIABLE} must be a number of gigabytes above 0, not {given!r}.")


def _slurm_grant() -> int:
    """Bytes, or 0 outside a job and in a job that has its whole node."""
    node, cpu, cpus = (
        int(os.environ.get(f"SLURM_{name}", 0))
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return MIB * (node or cpu * cpus)


def memory_limit() -> float:
    """Bytes that this job may use: the least of the machine's, the container's and Slurm's."""
    container = Path("/sys/fs/cgroup/memory.max")
    cap = container.read_text().strip() if container.exists() else "max"
    limits = psutil.virtual_memory().total, 0 if cap == "max" else int(cap), _slurm_grant()
    return own_limit() or min(filter(None, limits))


def require_memory(what: str, needed: float, shape: Shape, limit: float | None = None) -> None:
    limit = limit or memory_limit()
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

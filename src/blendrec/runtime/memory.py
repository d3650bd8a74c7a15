"""Refusing work that cannot fit in memory."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
lazy import resource

import psutil

from blendrec.errors import BlendrecError
from blendrec.runtime import cgroups, slurm
from blendrec.runtime.cost import Shape

LIMIT_VARIABLE = "BLENDREC_MEMORY_GB"
MIB = slurm.MIB


def own_limit() -> float | None:
    """The user's limit in bytes, which stands in for the machine's and the container's."""
    given = os.environ.get(LIMIT_VARIABLE)
    if not given:
        return None
    with suppress(ValueError):
        if float(given) > 0:
            return float(given) * 1e9
    raise BlendrecError(f"{LIMIT_VARIABLE} must be a number of gigabytes above 0, not {given!r}.")


def memory_limit() -> float:
    """Bytes that this job may use: the least of the machine's, the container's and Slurm's."""
    machine = own_limit() or min(psutil.virtual_memory().total, cgroups.memory_bytes())
    return min(machine, slurm.granted_bytes())


def require_memory(what: str, needed: float, shape: Shape, limit: float | None = None) -> None:
    """`limit` is for a job that will run elsewhere."""
    limit = limit or memory_limit()
    if needed <= limit:
        return
    if limit == slurm.granted_bytes():
        remedy = "ask Slurm for more memory"
    elif limit == memory_limit():
        remedy = f"set {LIMIT_VARIABLE} if the limit is wrong"
    else:
        remedy = "name a `slurm_partition` with larger nodes"
    raise BlendrecError(
        f"{what} needs about {needed / 1e9:,.1f} GB of memory for {shape.users:,} users, "
        f"{shape.items:,} items and {shape.ratings:,} ratings, and the limit is "
        f"{limit / 1e9:,.1f} GB. Choose another model or less data, or {remedy}."
    )


def peak_memory() -> int:
    """The most bytes that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(rb"VmHWM:\s*(\d+)", status.read_bytes())):
        return 1024 * int(found[1])  # Linux's getrusage would count the parent's memory at a fork.
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

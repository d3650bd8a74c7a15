"""What Slurm has for a job: the nodes that it can go to, and the memory that it was granted."""

import math
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

MIB = 2**20
# States in which a node takes no new job. A star marks a node that does not respond.
UNUSABLE = re.compile(r"^(down|drain|fail|future|inval|maint)|\*")


class Destination(NamedTuple):
    """Where a job is sent."""

    partitions: tuple[str, ...] = ()  # Without any, the default one.
    gpu: bool = False


class Size(NamedTuple):
    bytes: float
    cores: float


class Node(NamedTuple):
    partition: str
    size: Size
    gpu: bool
    usable: bool


def _ask(*command: str, env: Mapping[str, str] | None = None) -> str:
    """What a command prints; nothing if it is not installed."""
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False).stdout


def _node(line: str) -> Node:
    partition, megabytes, cores, allowed_cores, state, resources = line.split("|")
    if allowed_cores.isdecimal():
        cores = min(cores, allowed_cores, key=int)
    size = Size(bytes=MIB * int(megabytes), cores=int(cores))
    return Node(partition, size, gpu="gpu" in resources, usable=not UNUSABLE.search(state))


@cache
def _nodes() -> list[Node]:
    """Each once for every partition that it is in, hidden ones included."""
    unfiltered = {name: value for name, value in os.environ.items() if name != "SINFO_PARTITION"}
    fields = "%R|%m|%c|%B|%T|%G"
    listing = _ask("sinfo", "--all", "--noheader", "--Node", "--format", fields, env=unfiltered)
    return [_node(line) for line in listing.splitlines() if "|" in line]


@cache
def _default_partitions() -> list[str]:
    """Snakemake's plugin names the starred one to sbatch, which overrides SBATCH_PARTITION."""
    listed = _ask("sinfo", "--noheader", "--format", "%P").split()
    starred = [name.removesuffix("*") for name in listed if name.endswith("*")]
    return starred or re.findall(r"[^,]+", os.environ.get("SBATCH_PARTITION", "")) or listed


def largest_node(destination: Destination) -> Size:
    """The node with the most memory: a job within both of its figures can always be placed.

    Where Slurm names no node there is no bound, and each job checks its own machine.
    """
    partitions = destination.partitions or _default_partitions()
    nodes = [node for node in _nodes() if node.partition in partitions]
    if destination.gpu:
        nodes = [node for node in nodes if node.gpu] or nodes
    # If all are out of service, jobs wait for one of them.
    nodes = [node for node in nodes if node.usable] or nodes
    return max((node.size for node in nodes), default=Size(math.inf, math.inf))


@cache
def _recorded_grant(job: str) -> float:
    record = _ask("scontrol", "show", "job", job)
    found = re.search(r"NumCPUs=(\d+).*MinMemory(Node|CPU)=([\d.]+)([MGT])", record, re.DOTALL)
    if not found:
        return 0
    cpus, per, amount, unit = found.groups()
    granted = float(amount) * MIB * 1024 ** "MGT".index(unit)
    return granted * int(cpus) if per == "CPU" else granted


def granted_bytes() -> float:
    """Infinite outside a job, and in a job that has its whole node."""
    per_node, per_cpu, cpus = (
        int(os.environ.get(f"SLURM_{name}", 0))
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    granted: float = MIB * (per_node or per_cpu * cpus)
    if not granted and "SLURM_JOB_ID" in os.environ:
        # Snakemake starts a job's step without the variables above.
        granted = _recorded_grant(os.environ["SLURM_JOB_ID"])
    return granted or math.inf

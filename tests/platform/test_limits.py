"""The memory and cores that a process may use, under made-up control groups."""

import math
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.runtime import cgroups, memory
from blendrec.runtime.cost import Shape
from blendrec.runtime.memory import MIB, memory_limit, require_memory

V1_UNLIMITED = 9223372036854771712
V2 = "30 25 0:26 {root} {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1 = """31 25 0:27 {root} {top}/memory rw - cgroup cgroup rw,memory
32 25 0:28 {root} {top}/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct
33 25 0:29 {root} {top}/cpuset rw - cgroup cgroup rw,cpuset
34 25 0:30 / {top}/unified rw - cgroup2 cgroup2 rw
25 1 8:1 / / rw - ext4 /dev/sda1 rw"""


@pytest.fixture
def confine(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "PROCESS", tmp_path)
    monkeypatch.setattr(parallel, "_cpu_quota", cgroups.cpu_quota)
    monkeypatch.setattr(parallel.os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.delenv("BLENDREC_MEMORY_GB", raising=False)

    def make(mounts, group, files, root="/"):
        (tmp_path / "mountinfo").write_text(mounts.format(root=root, top=tmp_path / "fs"))
        v1 = f"4:memory:{group}\n3:cpuset:/\n2:cpu,cpuacct:{group}\n0::/\n"
        (tmp_path / "cgroup").write_text(v1 if mounts == V1 else f"0::{group}\n")
        for name, content in files.items():
            path = tmp_path / "fs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{content}\n")

    return make


@pytest.mark.parametrize(
    ("mounts", "root", "group", "files"),
    [
        (V2, "/", "/", {"memory.max": 500}),
        (V2, "/", "/a/b", {"a/b/memory.max": 500, "a/memory.max": 900, "c/memory.max": 1}),
        (V2, "/", "/a/b", {"a/b/memory.max": "max", "a/memory.max": 500}),
        (V1, "/", "/a/b", {"memory/a/memory.limit_in_bytes": 500}),
        (V1, "/docker/x", "/docker/x", {"memory/memory.limit_in_bytes": 500}),
        (V1, "/docker/x", "/docker/x/b", {"memory/b/memory.limit_in_bytes": 500}),
        (V1, "/a/b", "/a/b", {"memory/memory.stat": "rss 1\nhierarchical_memory_limit 500\nx 2"}),
    ],
)
def test_memory_is_the_least_limit_on_the_groups_path(confine, mounts, root, group, files):
    confine(mounts, group, files, root)
    assert memory_limit() == 500


def v1_quota(group, quota):
    folder = f"cpu,cpuacct/{group}"
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100000}


@pytest.mark.parametrize(
    ("mounts", "files", "cores"),
    [
        (V2, {"a/b/cpu.max": "max 100000", "a/cpu.max": "150000 50000"}, 3),
        (V2, {"a/b/cpu.max": "20000 100000"}, 1),
        (V2, {"a/b/cpu.max": "20000000 100000"}, 64),
        (V1, v1_quota("a/b", -1) | v1_quota("a", 250000), 3),
    ],
)
def test_cores_are_bounded_by_the_quota(confine, mounts, files, cores):
    confine(mounts, "/a/b", files)
    assert parallel.usable_cores() == cores
    with parallel.threads(100):
        assert parallel.thread_count() == cores


def test_without_limits_the_machine_is_the_limit(confine):
    machine = psutil.virtual_memory().total, 64
    assert (memory_limit(), parallel.usable_cores()) == machine
    confine(V1, "/a", {"memory/a/memory.limit_in_bytes": V1_UNLIMITED} | v1_quota("a", -1))
    assert (memory_limit(), parallel.usable_cores()) == machine


def test_a_request_reads_no_file_to_count_its_cores(monkeypatch):
    cores = parallel.usable_cores()
    monkeypatch.setattr(cgroups, "_text", None)
    assert parallel.usable_cores() == cores


@pytest.mark.parametrize(
    "granted", [{"MEM_PER_NODE": "600"}, {"MEM_PER_CPU": "200", "CPUS_ON_NODE": "3"}]
)
@pytest.mark.parametrize(("own", "limit"), [("", 600 * MIB), ("50", 600 * MIB), ("0.1", 1e8)])
def test_no_limit_passes_what_slurm_granted(granted, own, limit, monkeypatch):
    for name, value in granted.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    monkeypatch.setenv("BLENDREC_MEMORY_GB", own)
    assert memory_limit() == limit
    remedy = "set BLENDREC_MEMORY_GB" if limit == 1e8 else "ask Slurm for more"
    with pytest.raises(BlendrecError, match=remedy):
        require_memory("It", math.nextafter(limit, math.inf), Shape(1, 1, 1))


def test_the_peak_on_windows_is_the_peak_working_set(monkeypatch):
    monkeypatch.setattr(memory, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(peak_wset=77))
    assert memory.peak_memory() == 77


def test_limits_need_no_numba():
    code = "import sys, blendrec.runtime.memory; assert not {'numba', 'numpy'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)

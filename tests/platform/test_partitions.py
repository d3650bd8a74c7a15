"""Sizes from a made-up cluster's answers. The tests of a real Slurm check the questions."""

import math

import pytest

from blendrec.runtime import slurm
from blendrec.runtime.memory import MIB
from blendrec.runtime.slurm import Destination
from blendrec.workflow import sizing

NODES = """\
short|4000|4|UNLIMITED|idle~|(null)
short|3000|32|UNLIMITED|mixed|(null)
short|90000|64|UNLIMITED|down|(null)
short|80000|64|UNLIMITED|drained|(null)
short|70000|64|UNLIMITED|idle*|(null)
big|500000|128|6|allocated|(null)
cards|20000|12|UNLIMITED|idle|gpu:a100:4(S:0-1)
cards|30000|16|UNLIMITED|idle|(null)
broken|7000|2|UNLIMITED|down*|(null)
"""


@pytest.fixture
def answers(monkeypatch):
    """What each command prints, by its last word."""
    printed = {"%R|%m|%c|%B|%T|%G": NODES, "%P": "big\nshort*\ncards\nbroken\n"}
    monkeypatch.setattr(slurm, "_ask", lambda *command, env=None: printed[command[-1]])
    for name in "_nodes", "_default_partitions", "_recorded_grant":
        monkeypatch.setattr(slurm, name, getattr(slurm, name).__wrapped__)
    for name in "BLENDREC_MEMORY_GB", "SBATCH_PARTITION":
        monkeypatch.delenv(name, raising=False)
    return printed


def size(*destination):
    return sizing.job_limit(True, *destination) / MIB, sizing.job_threads(99, 1, True, *destination)


def test_jobs_are_sized_for_one_usable_node_of_the_default_partition(answers):
    assert size() == (4000, 4)


@pytest.mark.parametrize(
    ("destination", "expected"),
    [
        (Destination(("big",)), (500000, 6)),
        (Destination(("short", "cards")), (30000, 16)),
        (Destination(("cards",), gpu=True), (20000, 12)),
        (Destination(("broken",)), (7000, 2)),
        (Destination(("unknown",)), (math.inf, 99)),
    ],
)
def test_or_of_the_partitions_that_they_name(answers, destination, expected):
    assert size(destination) == expected


def test_sbatchs_variable_counts_where_the_plugin_names_no_partition(answers, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "cards")
    assert size() == (4000, 4)
    answers["%P"] = "big\ncards\n"
    assert size() == (30000, 16)


@pytest.mark.parametrize(("own", "limit"), [("1", 1e9), ("100", 4000 * MIB)])
def test_the_users_limit_cannot_pass_the_nodes(answers, own, limit, monkeypatch):
    monkeypatch.setenv("BLENDREC_MEMORY_GB", own)
    assert sizing.job_limit(True) == limit


@pytest.mark.parametrize(
    ("field", "megabytes"),
    [("Node=700M", 700), ("Node=1.50G", 1536), ("CPU=2G", 6144), ("Node=0", math.inf)],
)
def test_a_step_without_the_variables_asks_for_its_grant(answers, field, megabytes, monkeypatch):
    answers["12"] = f"JobId=12\n NumNodes=1 NumCPUs=3\n MinCPUsNode=3 MinMemory{field} MinTmp=0\n"
    monkeypatch.setenv("SLURM_JOB_ID", "12")
    assert slurm.granted_bytes() == megabytes * MIB

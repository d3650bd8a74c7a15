"""The benchmark harness, without the peers' environment."""

import json
import subprocess
import sys
from argparse import Namespace

import pytest

from blendrec.config import WORKFLOW
from blendrec.errors import BlendrecError


def test_a_quick_case_runs_both_sides():
    """scikit-learn and pandas are peers that are always here."""
    command = [sys.executable, "-m", "benchmarks", "--quick", "svd", "read"]
    printed = subprocess.run(command, cwd=WORKFLOW, capture_output=True, text=True, check=True)
    rows = {
        cells[0]: cells for cells in (x[2:-2].split(" | ") for x in printed.stdout.splitlines())
    }
    ours, theirs = (float(cell.removeprefix("RMSE ")) for cell in rows["svd"][-2:])
    assert 0.8 < ours < 1.2 and ours == pytest.approx(theirs, abs=0.01)
    assert rows["read"][1] == "synthetic"


def test_a_partial_rerun_keeps_the_other_rows(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(WORKFLOW)
    from benchmarks import table

    def broken(_):
        raise BlendrecError("no data")

    page = tmp_path / "page.md"
    page.write_text("before\n<!-- t:start -->\n<!-- t:end -->\nafter\n")
    options = Namespace(quick=False, page=page, results=tmp_path)
    cases = dict.fromkeys("ab", lambda given: [{"Time": given}]) | {"c": broken}
    table.run("t", cases, ["b", "a"], "1 s", options, "old")
    with pytest.raises(BlendrecError, match="failed: c"):
        table.run("t", cases, ["c", "b"], "2 s", options, "new")
    assert page.read_text() == (
        "before\n<!-- t:start -->\n| Case | Time |\n| --- | --- |\n| a | 1 s |\n| b | 2 s |\n\n"
        "`a` ran on: old.\n\n`b` ran on: new.\n<!-- t:end -->\nafter\n"
    )
    assert list(json.loads((tmp_path / "t.json").read_text())) == ["a", "b"]

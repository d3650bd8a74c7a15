"""`blendrec run`: the workflow, in any folder."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from blendrec.config import WORKFLOW, Config
from blendrec.files import atomic

CONFIG_NAME = ".blendrec.yaml"


def run_workflow(config: Mapping[str, Any], out: Path, cores: int, extra: Sequence[str]) -> int:
    """Run Snakemake in `out` on a whole config, whose paths are absolute. Returns its status."""
    Config(config)  # A mistake stops the run before anything is written.
    with atomic(out / CONFIG_NAME) as partial:
        partial.write_text(yaml.safe_dump(config), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "snakemake", *extra]
    command += ["--snakefile", str(WORKFLOW / "Snakefile"), "--configfile", CONFIG_NAME]
    command += ["--cores", str(cores), "--quiet", "rules", "host", "progress"]
    with subprocess.Popen(command, cwd=out) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # Snakemake got it too, and needs time to clean up.
            return process.wait() or 130

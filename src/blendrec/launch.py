"""`blendrec run`: the workflow, in any folder."""

import multiprocessing
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from blendrec.config import WORKFLOW, Config
from blendrec.console import run_snakemake
from blendrec.files import atomic
from blendrec.memory import MIB, memory_limit
from blendrec.plan import FILE_KEYS, user_files

CONFIG_NAME = ".blendrec.yaml"
PROFILES = WORKFLOW / "profiles"


def _with_our_profiles(words: Sequence[str]) -> list[str]:
    """`--profile slurm` means ours, wherever blendrec is installed."""
    return [
        str(PROFILES / word) if (before, word) == ("--profile", "slurm") else word
        for before, word in pairwise(["", *words])
    ]


def run_workflow(config: Mapping[str, Any], out: Path, cores: int, extra: Sequence[str]) -> int:
    """Run Snakemake in `out` on a whole config, whose paths are absolute. Returns its status.

    `extra` holds targets and then options. With any option, Snakemake prints all that it would.
    """
    checked = Config(config)  # A mistake stops the run before anything is written.
    for key in FILE_KEYS:
        user_files(checked, key)
    plain = not any(word.startswith("-") for word in extra)
    words = [*_with_our_profiles(extra), "--snakefile", str(WORKFLOW / "Snakefile")]
    words += ["--configfile", CONFIG_NAME, "--workflow-profile", str(PROFILES / "default")]
    if "--cores" not in extra:
        words += ["--cores", str(cores)]
    if plain:  # Jobs run side by side only while their estimates fit together.
        words += ["--resources", f"mem_mb={max(1, int(memory_limit() / MIB))}"]
    with atomic(out / CONFIG_NAME) as partial:
        partial.write_text(yaml.safe_dump(config), encoding="utf-8")
    # A fork has imported half of what the workflow needs, which matters when there is little to do.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    process = context.Process(target=run_snakemake, args=(out, words, plain))
    process.start()
    while process.exitcode is None:
        with suppress(KeyboardInterrupt):  # Snakemake got it too, and needs time to clean up.
            process.join()
    return process.exitcode

"""What a run prints besides its jobs' own lines."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

from blendrec.workflow.job import ERROR_PREFIX

LOGS = Path("results/logs")
# Snakemake's accounts of a job that failed, which has already said why.
ECHOES = (
    "CalledProcessError",
    "Exiting because a job execution failed",
    "At least one job did not complete successfully",
)


def _error_in(log: Path) -> str:
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    return "".join(text.partition(ERROR_PREFIX)[1:]).strip()


def repeat_errors(since: float, unseen: bool) -> None:
    """Other jobs go on after one fails, so its message may be far up the screen.

    `unseen` is for a cluster, whose jobs do not print to the screen at all.
    """
    dates = {path: path.stat().st_mtime for path in LOGS.rglob("*.log")}
    errors = {path: _error_in(path) for path in sorted(dates) if dates[path] >= since - 1}
    latest_other = max((dates[path] for path in errors if not errors[path]), default=0)
    buried = {text: path for path, text in errors.items() if unseen or dates[path] < latest_other}
    for text, path in buried.items():
        if text:
            print(f"\n{text}\n(from {path})", file=sys.stderr)


def _worth_showing(record: logging.LogRecord) -> bool:
    if getattr(record, "event", None) == "job_error":
        logs = [Path(name) for name in record.__dict__["log"]]
        if not any(map(_error_in, logs)):
            job = ", ".join(map(str, logs)) or record.__dict__["rule_name"]
            print(
                f"{ERROR_PREFIX}The job of {job} did not finish. It may have been killed, or run "
                "out of memory or disk space. The same command goes on from here.",
                file=sys.stderr,
            )
        return False
    return record.levelno >= logging.WARNING and not any(x in str(record.msg) for x in ECHOES)


def run_snakemake(folder: Path, words: Sequence[str], quiet: bool) -> None:
    """Become Snakemake, in a process of its own."""
    os.chdir(folder)
    logging.getLogger().handlers.clear()
    sys.argv = ["snakemake", *words]
    from snakemake import cli
    from snakemake.logging import logger

    if not quiet:
        cli.main()
    with redirect_stderr(io.StringIO()):  # It announces its profile there.
        parser, args = cli.parse_args(list(words))
    logger.addFilter(_worth_showing)
    sys.exit(0 if cli.args_to_api(args, parser) else 1)

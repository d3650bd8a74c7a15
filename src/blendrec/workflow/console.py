"""What a run prints besides its jobs' own lines. This module is a logger plugin of Snakemake's."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from blendrec.errors import ERROR_PREFIX, BlendrecError
from blendrec.workflow import engine

LOGS = Path("results/logs")


@contextmanager
def plain_errors(prefix: str = "") -> Iterator[None]:
    """End the run with a message alone; Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (BlendrecError, OSError) as error:
        raise SystemExit(f"{ERROR_PREFIX}{prefix}{error}") from None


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


class LogHandler(LogHandlerBase):
    """Snakemake's warnings and errors, less its accounts of a job that has said why it failed."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.echoes: set[str | None] = set()  # Errors to leave out, by their exception's class.

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        is_error = record.levelno >= logging.ERROR
        if event == LogEvent.JOB_STARTED:
            self.echoes |= {"RuleException", "CalledProcessError"}  # A job's exit status.
        elif event == LogEvent.JOB_ERROR:
            self.echoes |= {"WorkflowError", None}  # That the run has failed.
            if not any(_error_in(Path(log)) for log in record.log):
                print(
                    f"{ERROR_PREFIX}The job of {', '.join(record.log) or record.rule_name} did not "
                    "finish. It may have been killed, or run out of memory or disk space. The same "
                    "command goes on from here.",
                    file=sys.stderr,
                )
        elif is_error and getattr(record, "exception", None) in self.echoes:
            return
        elif record.levelno >= logging.WARNING:
            print(record.getMessage(), file=sys.stderr)


def run_snakemake(folder: Path, words: Sequence[str], quiet: bool) -> None:
    """Become Snakemake, in a process of its own."""
    os.chdir(folder)
    logging.getLogger().handlers.clear()
    engine.run(words, logger=sys.modules[__name__] if quiet else None)

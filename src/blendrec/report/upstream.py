"""The jobs behind some files, found by asking Snakemake's rules.

A rule's inputs are fixed before Snakemake has a DAG to ask, and the report needs every job's record
as an input, so that it shows this config's jobs and no leftover of an earlier one.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from blendrec.workflow.upkeep.jobs import Jobs, RuleJob


class Upstream(NamedTuple):
    records: list[str]
    needs: dict[str, list[str]]  # The rules that each rule reads from.


def upstream(rules: Iterable[Any], reader: str, files: Iterable[str]) -> Upstream:
    """Everything that the rule named `reader` needs, if it reads `files`."""
    jobs = Jobs(rules)
    needs: dict[str, set[str]] = {reader: set()}
    seen: set[RuleJob] = set()
    pending = [(reader, str(file)) for file in files]
    while pending:
        name, file = pending.pop()
        if (job := jobs.making(file)) is None:
            continue
        needs[name].add(job.rule.name)
        if job not in seen:
            seen.add(job)
            needs.setdefault(job.rule.name, set())
            pending += [(job.rule.name, str(source)) for source in job.inputs]
    records = sorted(job.record for job in seen if job.record)
    return Upstream(records, {name: sorted(needs[name]) for name in sorted(needs)})

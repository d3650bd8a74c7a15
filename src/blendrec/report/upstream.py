"""The jobs behind some files, found by asking Snakemake's rules.

A rule's inputs are fixed before Snakemake has a DAG to ask, and the report needs every job's record
as an input, so that it shows this config's jobs and no leftover of an earlier one.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Upstream(NamedTuple):
    records: list[str]
    needs: dict[str, list[str]]  # The rules that each rule reads from.


def upstream(rules: Iterable[Any], reader: str, files: Iterable[str]) -> Upstream:
    """Everything that the rule named `reader` needs, if it reads `files`."""
    makers = list(rules)
    needs: dict[str, set[str]] = {reader: set()}
    made_by: dict[str, Any] = {}
    jobs: dict[str, str | None] = {}  # Each one's first output, and its record if it writes one.
    pending = [(reader, str(file)) for file in files]
    while pending:
        name, file = pending.pop()
        if file not in made_by:
            made_by[file] = next((rule for rule in makers if rule.is_producer(file)), None)
        if (rule := made_by[file]) is None:
            continue
        needs[name].add(rule.name)
        wildcards = rule.get_wildcards(file)
        if (job := str(rule.output[0].apply_wildcards(wildcards))) not in jobs:
            record = rule.output.get("record")
            jobs[job] = record and str(record.apply_wildcards(wildcards))
            needs.setdefault(rule.name, set())
            pending += [(rule.name, str(source)) for source in rule.expand_input(wildcards)[0]]
    records = sorted(filter(None, jobs.values()))
    return Upstream(records, {name: sorted(needs[name]) for name in sorted(needs)})

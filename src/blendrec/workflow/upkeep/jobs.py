"""The jobs that Snakemake's rules describe, whether or not they are in this run's DAG."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from snakemake.iocontainers import Wildcards


@dataclass(frozen=True, eq=False)
class RuleJob:
    rule: Any
    wildcards: dict[str, str]

    @cached_property
    def inputs(self) -> list[Any]:
        return list(self.rule.expand_input(self.wildcards)[0])

    @property
    def record(self) -> str | None:
        record = self.rule.output.get("record")
        return record and str(record.apply_wildcards(self.wildcards))

    def watched(self) -> list[str]:
        """Its settings, its code and the names of its files."""
        wildcards = Wildcards(fromdict=self.wildcards)
        return [self.rule.params.job(wildcards), self.rule.params.wiring(wildcards)]


class Jobs:
    def __init__(self, rules: Iterable[Any]) -> None:
        self._rules = list(rules)
        self._by_file: dict[str, RuleJob | None] = {}
        self._by_name: dict[tuple[Any, ...], RuleJob] = {}
        self._lineages: dict[RuleJob, str] = {}

    def of(self, rule: Any, wildcards: dict[str, str]) -> RuleJob:
        name = rule.name, *sorted(wildcards.items())
        return self._by_name.setdefault(name, RuleJob(rule, wildcards))

    def making(self, file: str) -> RuleJob | None:
        if file not in self._by_file:
            rule = next((own for own in self._rules if own.is_producer(file)), None)
            self._by_file[file] = rule and self.of(rule, rule.get_wildcards(file))
        return self._by_file[file]

    def lineage(self, job: RuleJob) -> str:
        """A hash of the user's files, settings and code behind a job, however far upstream."""
        if job not in self._lineages:
            makers = (self.making(str(file)) for file in job.inputs if not file.is_ancient)
            text = json.dumps([job.watched(), [self.lineage(own) for own in makers if own]])
            self._lineages[job] = hashlib.sha256(text.encode()).hexdigest()[:16]
        return self._lineages[job]

"""From a step to its job: the files that it reads, and the one parameter that Snakemake watches.

Snakemake misses changes of file content, of imported code and of nested parameters, and a change
upstream whose job failed. So the parameter holds the job's settings, and hashes of all these.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from blendrec.config import WORKFLOW
from blendrec.steps.step import Result, Step, results_in, with_results
from blendrec.workflow.fingerprint import code_hash, own_code
from blendrec.workflow.inputs import contents
from blendrec.workflow.places import NOTES, RuleFiles

SCRIPT = WORKFLOW / "workflow/scripts/run_step.py"


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


class Wiring:
    def __init__(self) -> None:
        self.rules: dict[str, RuleFiles] = {}  # Each rule adds its own.
        self._jobs: dict[Step, dict[str, Any]] = {}

    def path(self, result: Result) -> str:
        rule = self.rules[result.step.rule]
        pattern = rule.published if result.key == "published" else rule.outputs[result.key]
        return str(pattern).format(**result.step.wildcards)

    def files(self, results: Iterable[Result]) -> tuple[list[str], list[str]]:
        """The files and the folders to wait for. A folder has no checksum, so its record counts."""
        files, folders = [], []
        for result in results:
            path, record = self.path(result), self.path(result.step["record"])
            if result.key == "published":
                files.append(record)
            elif Path(path).suffix:
                files.append(path)
            else:
                folders.append(path)
                files.append(record)
        return list(dict.fromkeys(files)), folders

    def job(self, step: Step) -> dict[str, Any]:
        """`lineage` hashes the rest, and the lineage of each step that this one reads."""
        if step not in self._jobs:
            inputs = {name: own for name, own in step.arguments.items() if results_in(own)}
            settings = {name: own for name, own in step.arguments.items() if name not in inputs}
            if "sources" in settings:
                settings["content"] = contents(settings.pop("sources"))
            text = json.dumps(settings, sort_keys=True, default=lambda x: x.model_dump(mode="json"))
            code = step.function.partition(":")[0], step.loads, *own_code(step.loads)
            job = {
                "step": [step.name, dict(sorted(step.wildcards.items()))],
                "function": step.function,
                "settings": json.loads(text),
                "inputs": with_results(inputs, self.path),
                "code": code_hash(SCRIPT, *code),
            }
            earlier = [self.job(source)["lineage"] for source, _ in step.inputs]
            if "budget" in settings:  # With another budget, the job goes on from what it has done.
                rest = job | {"settings": job["settings"] | {"budget": None}}
                job["journal"] = f"{NOTES}/searches/{_digest(rest, earlier)}.json"
            lineage = _digest(job, self.rules[step.rule].outputs, earlier)
            self._jobs[step] = job | {"lineage": lineage}
        return self._jobs[step]

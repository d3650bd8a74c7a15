"""Every use of Snakemake beyond what it documents. Check each before raising its upper bound."""

import argparse
import io
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from types import ModuleType
from typing import Any

from snakemake import cli
from snakemake.dag import DAG
from snakemake.exceptions import CliException, WorkflowError
from snakemake.io import IOFile
from snakemake.settings.types import ConfigSettings
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

ARGUMENT_ERRORS = CliException, WorkflowError, ValueError
_update_needrun = DAG.update_needrun


def parse_arguments(words: Sequence[str], profiles: list[str] | None = None) -> argparse.Namespace:
    return cli.get_argument_parser(profiles).parse_args(list(words))


def config_overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    """What `--config` and `--configfile` give together."""
    entries = cli.parse_config(arguments.config)
    return ConfigSettings(config=entries, configfiles=arguments.configfile).overwrite_config


def run(words: Sequence[str], logger: ModuleType | None) -> None:
    """Become Snakemake. `logger` is a plugin, which it would find only as a package of its own."""
    sys.argv = ["snakemake", *words]
    if logger is None:
        sys.exit(cli.main())
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_blendrec", logger)
    with redirect_stderr(io.StringIO()):  # It announces its profile there.
        parser, arguments = cli.parse_args([*words, "--logger", "blendrec"])
    sys.exit(0 if cli.args_to_api(arguments, parser) else 1)


def unwatched(value: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    """A parameter whose changes rerun nothing, because its function takes `input`."""
    return lambda wildcards, input: value(wildcards)


async def _update_needrun_of_all(dag: Any, *args: Any, **options: Any) -> None:
    """Once a job must run, Snakemake checks none downstream, as they will follow.

    But they do not follow across an `ancient` input. So with other queries, which the splits take
    as ancient, a model whose settings had changed too would keep its old predictions.
    """
    followers = {
        job: {
            other: files
            for other, files in dag.depending[job].items()
            if not all(file.is_ancient for file in files)
        }
        for job in dag.jobs
    }
    dag.bfs = lambda direction, job: DAG.bfs(dag, followers, job)  # How it finds those to skip.
    try:
        await _update_needrun(dag, *args, **options)
    finally:
        del dag.bfs


class Engine:
    """A Snakefile's `workflow`. The properties are known only once it runs."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_main: bool = workflow.is_main_process
        self.config_files: list[str] = list(workflow.overwrite_configfiles)
        self.has_environments = bool(workflow.deployment_settings.deployment_method)
        DAG.update_needrun = _update_needrun_of_all
        if Path(sys.executable).exists():  # It goes into shell commands as it is, spaces and all.
            sys.executable = shlex.quote(sys.executable)

    @property
    def on_cluster(self) -> bool:
        return self._workflow.non_local_exec

    @property
    def on_node(self) -> bool:
        return self._workflow.remote_exec

    @property
    def partition_file(self) -> str | None:
        return getattr(self._workflow.executor_settings, "partition_config", None)

    @property
    def uses_slurm(self) -> bool:
        plugin = type(self._workflow.executor_settings).__module__
        return plugin == "snakemake_executor_plugin_slurm"

    def has_default_resource(self, name: str) -> bool:
        return name in self._workflow.resource_settings.default_resources

    def resource(self, name: str, rule: str, wildcards: Any, input: Any, attempt: int) -> Any:
        """With what --default-resources, --set-resources and profiles give."""
        given = self._workflow.get_rule(rule).resources.get(name)
        context = {"input": input, "attempt": attempt, "threads": 1, "rulename": rule}
        return given.evaluate(wildcards, async_run=self._workflow.async_run, **context).value

    def pending(self, *rules: str) -> list[tuple[str, Any, Any]]:
        """The rule, wildcards and input of each job of these rules that has yet to run."""
        jobs = self._workflow.dag.needrun_jobs()
        return [(job.rule.name, job.wildcards, job.input) for job in jobs if job.rule.name in rules]

    def records_in_run(self) -> set[str]:
        jobs = self._workflow.dag.jobs
        return {str(job.output.record) for job in jobs if job.output.get("record")}

    def is_forced(self, rule: str) -> bool:
        return self._workflow.get_rule(rule) in self._workflow.dag.forcerules

    def remembers(self, file: str) -> bool:
        """Without its notes on a past job, Snakemake would take the result for current."""
        return self._workflow.persistence.metadata(IOFile(file)) is not None

    def force(self, file: str) -> None:
        self._workflow.dag.forcefiles.add(file)

    def after_success(self, action: Callable[[], None]) -> None:
        """`onsuccess` would miss a run that finds nothing to do."""
        workflow, execute = self._workflow, self._workflow.execute

        def execute_and_act(*args: Any, **options: Any) -> None:
            execute(*args, **options)  # It raises if the run fails.
            pretended = workflow.dryrun or workflow.touch
            unfinished = workflow.remote_execution_settings.immediate_submit
            if not (pretended or unfinished or workflow.execution_settings.no_hooks):
                action()

        workflow.execute = execute_and_act

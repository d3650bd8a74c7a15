import os
import shutil
from pathlib import Path

from blendrec.config import read_yaml
from blendrec.workflow.plan import stop
from blendrec.runtime.slurm import Destination


def partitions_to_choose_from():
    """Given a file of partitions, Snakemake's Slurm plugin picks one of them for each job."""
    path = getattr(workflow.executor_settings, "partition_config", None)
    path = path or os.environ.get("SNAKEMAKE_SLURM_PARTITIONS")
    return tuple(map(str, read_yaml(Path(path)).get("partitions", ()))) if path else ()


def destination(rulename, wildcards, input, attempt=1):
    """From the rule's resources, which --default-resources, --set-resources and profiles join."""
    if not workflow.non_local_exec:
        return Destination()

    def resource(name):
        given = workflow.get_rule(rulename).resources.get(name)
        context = {"input": input, "attempt": attempt, "threads": 1, "rulename": rulename}
        return given.evaluate(wildcards, async_run=workflow.async_run, **context).value

    named = resource("slurm_partition")
    partitions = tuple(str(named).split(",")) if named else partitions_to_choose_from()
    return Destination(partitions, gpu=bool(resource("gpu")))


def check_account_commands():
    """The Slurm plugin looks up or checks an account for every job, and raises if it cannot."""
    if type(workflow.executor_settings).__module__ != "snakemake_executor_plugin_slurm":
        return
    named = "slurm_account" in workflow.resource_settings.default_resources
    if not shutil.which("sacctmgr" if named else "sacct"):
        stop(
            "Snakemake's Slurm plugin needs `sacct` on the PATH, or else `sacctmgr` and a "
            "`slurm_account` among the default resources. Both come with Slurm's client commands."
        )

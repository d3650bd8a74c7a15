import os
import shutil

from blendrec.config import read_yaml
from blendrec.runtime.cost import Cost
from blendrec.runtime.slurm import Destination
from blendrec.workflow import sizing


def destination(rulename, wildcards, input, attempt=1):
    """From the rule's resources, which --default-resources, --set-resources and profiles join."""
    if not engine.on_cluster:
        return Destination()
    job = rulename, wildcards, input, attempt
    partitions = ()
    if named := engine.resource("slurm_partition", *job):
        partitions = str(named).split(",")
    elif path := engine.partition_file or os.environ.get("SNAKEMAKE_SLURM_PARTITIONS"):
        partitions = read_yaml(Path(path)).get("partitions", ())  # The Slurm plugin picks one.
    return Destination(tuple(map(str, partitions)), gpu=bool(engine.resource("gpu", *job)))


def check_account_commands():
    """The Slurm plugin looks up or checks an account for every job, and raises if it cannot."""
    if not engine.uses_slurm:
        return
    named = engine.has_default_resource("slurm_account")
    if not shutil.which("sacctmgr" if named else "sacct"):
        raise BlendrecError(
            "Snakemake's Slurm plugin needs `sacct` on the PATH, or else `sacctmgr` and a "
            "`slurm_account` among the default resources. Both come with Slurm's client commands."
        )


def most_threads(wildcards, input, attempt, rulename):
    wanted = settings.sections.threads
    # On its node a job is sized again, and srun refuses a step more cores than the job has.
    granted = os.environ.get("SLURM_CPUS_ON_NODE")
    if engine.on_node and granted:
        return min(wanted, int(granted))
    where = destination(rulename, wildcards, input, attempt)
    return sizing.job_threads(wanted, workflow.cores, engine.on_cluster, where)


def sized(*costs):
    """Resources from functions that take wildcards and return a cost."""

    def megabytes(wildcards, input, attempt, rulename):
        where = destination(rulename, wildcards, input, attempt)
        limit = sizing.job_limit(engine.on_cluster, where)
        return sizing.megabytes([cost(wildcards) for cost in costs], attempt, limit)

    def minutes(wildcards, attempt):
        return sizing.minutes([cost(wildcards) for cost in costs], attempt)

    return {"mem_mb": megabytes, "runtime": minutes}


def reading(key):
    return lambda wildcards: sizing.reading_cost(plan.sources(key))


def tables(models=()):
    return lambda wildcards: sizing.tables_cost(len(models))


def lists(wildcards):
    return sizing.lists_cost()


def features_held(stages):
    """Tables of users and items grow with their files, and not with the ratings."""
    keys = ("data.users", "data.items") if any(own.reads_tables for own in stages) else ()
    return sizing.reading_cost(path for key in keys for path in plan.sources(key))


def examples(wildcards):
    return sizing.examples_cost()


def rankers_held(wildcards):
    rankers = [settings.rankers[name].params for name in plan.list_members()]
    held = Cost(sum(sizing.ranker_cost(params).bytes for params in rankers), 0)
    return held.plus(features_held(plan.stages.values()))


def members_held(wildcards):
    names = plan.fitted_members()
    held = Cost(sum(sizing.model_cost(settings.models[name].params).bytes for name in names), 0)
    return held.plus(rankers_held(wildcards))


def ranker_fitted(wildcards):
    params = settings.rankers[wildcards.ranker].params
    stages = plan.stages.values() if "features" in params.needs() else []
    return sizing.ranker_cost(params).plus(features_held(stages))


def stage_built(wildcards):
    params = plan.build_stage(**wildcards).arguments["params"]
    return sizing.stage_cost(params).plus(features_held([params]))


def model_fitted(wildcards):
    params = settings.models[wildcards.model].params
    return sizing.model_cost(params).plus(features_held(params.stages().values()))


def differences(wildcards):
    return sizing.differences_cost(len(settings.leaderboard))


def searched(wildcards):
    spec = settings.searches[wildcards.entry]
    kind, space = type(spec.params), spec.search
    cost = sizing.model_cost if wildcards.entry.startswith("models.") else sizing.ranker_cost
    trials = [cost(own) for own in (spec.params, *space.extremes(kind))]
    searching = sizing.search_cost(trials, settings.sections.tune)
    return searching.plus(features_held(plan.stages.values()))


def gpus_of_search(wildcards):
    return settings.searches[wildcards.entry].params.gpus()


def refusal():
    """Why a model that this run has yet to fit is too large, or nothing."""
    fits = engine.pending(*(f"fit_{family}" for family in FAMILIES))
    for rulename, wildcards, input in sorted(fits, key=lambda fit: fit[1].model):
        name, where = wildcards.model, destination(rulename, wildcards, input)
        limit = sizing.job_limit(engine.on_cluster, where)
        if reason := sizing.refusal(name, settings.models[name].params, limit):
            return reason
    return ""

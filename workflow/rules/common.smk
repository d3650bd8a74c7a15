import hashlib
import json
import os
import shlex
import sys
import time

from blendrec.workflow import sizing
from blendrec.blend import BLENDERS
from blendrec.config import MODEL_NAME
from blendrec.workflow.console import repeat_errors
from blendrec.workflow.job import ERROR_PREFIX
from blendrec.models import FAMILIES, STAGES
from blendrec.models.base import Cost
from blendrec.workflow.plan import Plan, job, stop


include: "cluster.smk"


plan = Plan(config)
settings = plan.config
STARTED = []

# Snakemake puts this into shell commands as it is, which fails on a path with a space.
if Path(sys.executable).exists():
    sys.executable = shlex.quote(sys.executable)

# Without its notes on past jobs, Snakemake would take any old result for current.
FORGOTTEN = (
    workflow.workflow_settings.persistence_backend.name == "FILE"
    and Path("results/records").exists()
    and not any(Path(".snakemake").glob("metadata/*"))
)


wildcard_constraints:
    model=MODEL_NAME,
    split="|".join(settings.split.names()),
    digest="[0-9a-f]+",


# Users' files are no inputs, since Snakemake would go by their dates and take braces in their
# names for wildcards. Their content is in the job's parameter.
def raw(key):
    """Their paths, as a parameter that Snakemake does not watch because it takes `input`."""
    return lambda wildcards, input: plan.raw(key)


def present(key):
    """An empty input that stops the run at once if a file is missing.

    Every result starts from one, so this is also where forgotten results are made stale.
    """

    def check(wildcards):
        plan.raw(key)
        if FORGOTTEN and workflow.is_main_process:
            workflow.dag.forcerules.update(workflow.rules)
        return []

    return check


def when(condition, files):
    return lambda wildcards: files if condition(wildcards) else []


def predictions(models, splits):
    """Split by split."""
    return [f"results/predictions/{model}/{split}.parquet" for split in splits for model in models]


def truths(splits):
    return [f"results/splits/{split}/truth.parquet" for split in splits]


# A folder has no checksum, so a job takes it as ancient and watches the record beside it.
def stage_folders(keys):
    return [ancient(f"results/stages/{key}") for key in keys]


def stage_records(keys):
    return [f"results/records/stages/{key}.json" for key in keys]


def model_records(models, split):
    return [f"results/records/models/{model}/{split}.json" for model in models]


def member_inputs(split):
    """The blend's fitted members on a split, and what they were fitted on."""
    members, patterns = settings.blend.members, plan.member_patterns(split)
    return {
        "members": [ancient(f"results/fitted/{name}/{split}") for name in members],
        "patterns": stage_folders(patterns),
        "records": model_records(members, split) + stage_records(patterns),
        "train": f"results/splits/{split}/train.parquet",
        "extra": f"results/splits/{split}/extra.parquet",
    }


def blender_scores(blends):
    return [f"results/blenders/{method}/{subset}.json" for method, subset in blends]


def blender_module():
    return BLENDERS[settings.blend.method].module


def queries_to_submit(wildcards):
    if settings.data.queries is None:
        stop("A submission needs pairs to predict: set `data.queries`, or give --queries.")
    return "results/data/queries.parquet"


def pairs_job(key, options):
    return lambda wildcards: job("read_pairs", content=plan.content(key), format=options)


def stage_job(stage):
    return lambda wildcards: plan.stage_job(stage, wildcards.digest, wildcards.split)


def runnable(wildcards):
    """An empty input that stops the run at once if a model's library is missing."""
    if not workflow.deployment_settings.deployment_method:
        plan.check_model(wildcards.model)
    return []


def stages_of(wildcards):
    return plan.stage_keys(wildcards.model, wildcards.split).values()


def target_of(wildcards):
    if wildcards.split == "test":
        return "results/data/queries.parquet"
    return f"results/splits/{wildcards.split}/target.parquet"


def most_threads(wildcards, input, attempt, rulename):
    wanted = settings.sections.threads
    # On its node a job is sized again, and srun refuses a step more cores than the job has.
    granted = os.environ.get("SLURM_CPUS_ON_NODE")
    if workflow.remote_exec and granted:
        return min(wanted, int(granted))
    where = destination(rulename, wildcards, input, attempt)
    return sizing.job_threads(wanted, workflow.cores, workflow.non_local_exec, where)


def sized(*costs):
    """Resources from functions that take wildcards and return a cost."""

    def of(wildcards):
        return [cost(wildcards) for cost in costs]

    def megabytes(wildcards, input, attempt, rulename):
        where = destination(rulename, wildcards, input, attempt)
        limit = sizing.job_limit(workflow.non_local_exec, where)
        return sizing.megabytes(of(wildcards), attempt, limit)

    return {
        "mem_mb": megabytes,
        "runtime": lambda wildcards, attempt: sizing.minutes(of(wildcards), attempt),
    }


def reading(key):
    return lambda wildcards: sizing.reading_cost(plan.parts(key))


def tables(models=()):
    return lambda wildcards: sizing.tables_cost(len(models))


def lists(wildcards):
    return sizing.lists_cost()


def members_held(wildcards):
    models = [settings.models[name].params for name in settings.blend.members]
    return Cost(sum(sizing.model_cost(params).bytes for params in models), 0)


def stage_built(stage):
    return lambda wildcards: sizing.stage_cost(plan.stages[stage, wildcards.digest])


def model_fitted(wildcards):
    return sizing.model_cost(settings.models[wildcards.model].params)


def refusal():
    """Why a model that this run has yet to fit is too large, or nothing."""
    fits = {f"fit_{family}" for family in FAMILIES}
    jobs = [x for x in workflow.dag.needrun_jobs() if x.rule.name in fits]
    for fit in sorted(jobs, key=lambda x: x.wildcards.model):
        name, where = fit.wildcards.model, destination(fit.rule.name, fit.wildcards, fit.input)
        limit = sizing.job_limit(workflow.non_local_exec, where)
        if reason := sizing.refusal({name: settings.models[name].params}, limit):
            return reason
    return ""


def start():
    """If the ratings are read already, no job need run to know that a model is too large."""
    STARTED.append(time.time())
    check_account_commands()
    unread = any(x.rule.name == "read_ratings" for x in workflow.dag.needrun_jobs())
    if not unread and refusal():
        stop(refusal())
    splitting = any(x.rule.name == "split_ratings" for x in workflow.dag.needrun_jobs())
    if splitting and plan.verdict:
        print(plan.verdict.text(), file=sys.stderr)


def watch_wiring(watched):
    """Snakemake sees the set of a job's inputs, but not their names, their order or the script."""

    def wiring(wildcards):
        inputs = watched.expand_input(dict(wildcards.items()))[0]
        files = [*inputs, *inputs.items(), *watched.expand_output(wildcards)[0].items()]
        text = json.dumps([files, Path(watched.script).name])
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    if watched.script and watched.output:
        watched.set_params(wiring=wiring)

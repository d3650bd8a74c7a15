import sys
import time

from blendrec.blend import BLENDERS
from blendrec.config import MODEL_NAME
from blendrec.jobs.harness import ERROR_PREFIX
from blendrec.models import FAMILIES, STAGES
from blendrec.plan import Plan, job, stop

plan = Plan(config)
settings = plan.config
STARTED = []


wildcard_constraints:
    model=MODEL_NAME,
    split="|".join(["holdout", "test", "ranking", *settings.split.fold_names()]),
    digest="[0-9a-f]+",


def raw(key):
    """Users' files. Their content is in the job's parameter, so their dates are ignored."""
    return lambda wildcards: [ancient(path) for path in plan.raw(key)]


def when(condition, files):
    return lambda wildcards: files if condition(wildcards) else []


def predictions(models, splits):
    """Split by split."""
    return [
        f"results/predictions/{model}/{split}.parquet"
        for split in splits
        for model in models
    ]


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


def blender_module():
    return BLENDERS[settings.blend.method].module


def submission_job(wildcards):
    if settings.data.queries is None:
        stop("A submission needs pairs to predict: set `data.queries`, or give --queries.")
    return job("write_submission", blender_module())


def repeat_errors():
    """Other jobs go on after one fails, so its message would be far up the screen."""
    for path in sorted(Path("results/logs").rglob("*.log")):
        if STARTED and path.stat().st_mtime >= STARTED[0] - 1:
            _, found, message = path.read_text("utf-8").partition(ERROR_PREFIX)
            if found:
                print(f"\n{found}{message.strip()}\n(from {path})", file=sys.stderr)


def pairs_job(key, options):
    return lambda wildcards: job("read_pairs", content=plan.content(key), format=options)


def stage_job(stage):
    return lambda wildcards: plan.stage_job(stage, wildcards.digest, wildcards.split)


def stages_of(wildcards):
    return plan.stage_keys(wildcards.model, wildcards.split).values()


def target_of(wildcards):
    if wildcards.split == "test":
        return "results/data/queries.parquet"
    return f"results/splits/{wildcards.split}/target.parquet"

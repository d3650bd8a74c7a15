import os

from blendrec.cli import CONFIG_VARIABLE
from blendrec.workflow.upkeep import guards, stale
from blendrec.workflow.upkeep.ancient import check_jobs_past_ancient_inputs
from blendrec.workflow.upkeep.jobs import Jobs
from blendrec.workflow.upkeep.places import published, published_files

RECORDED = [each for each in workflow.rules if each.output.get("record")]
known_jobs = Jobs(workflow.rules)


def spellings(result):
    """Snakemake tidies a file's name on the command line, but not a rule's."""
    if result is None:
        return []
    names = [result] if Path(result).suffix else [result, f"{result}/"]
    return [start + name for name in names for start in ("", "./")]


def watch_lineage(watched):
    """Snakemake misses a change upstream if the job there failed, and so left no newer file."""

    def lineage(wildcards):
        return known_jobs.lineage(known_jobs.of(watched, dict(wildcards.items())))

    watched.set_params(lineage=lineage)


def remake_when_needed(watched):
    """Through an empty input, for the reasons that Snakemake cannot see."""

    def check(wildcards):
        record = watched.output.record.apply_wildcards(wildcards)
        if workflow.is_main_process and Path(record).exists():
            targets = map(workflow.get_rule, spellings(published(watched)))
            forced = not workflow.dag.forcerules.isdisjoint(targets)
            deleted = not all(Path(file).exists() for file in published_files(watched))
            forgotten = workflow.persistence.metadata(record) is None
            if forced or deleted or forgotten:
                workflow.dag.forcefiles.add(record)
        return []

    watched.set_input(check)


def spare_users_files():
    originals = json.loads(os.environ.get(CONFIG_VARIABLE, "[]"))
    try:
        guards.spare_inputs(workflow.rules, settings, [*workflow.overwrite_configfiles, *originals])
        guards.spare_other_results(workflow.rules)
    except BlendrecError as error:
        stop(error)


def tidy_up():
    in_run = {str(x.output.record) for x in workflow.dag.jobs if x.rule in RECORDED}
    if not in_run:
        return
    if removed := stale.remove_stale(RECORDED, known_jobs, in_run):
        print(f"Removed stale results of earlier runs (jobs: {removed}).", file=sys.stderr)
    if kept := ", ".join(stale.outdated(RECORDED, known_jobs, in_run)):
        print(f"From earlier data or settings, and not asked for: {kept}.", file=sys.stderr)


def then_tidy_up(execute):
    """`onsuccess` would miss a run that finds nothing to do."""

    def execute_and_tidy_up(*args, **options):
        execute(*args, **options)  # It raises if the run fails.
        pretended = workflow.dryrun or workflow.touch
        unfinished = workflow.remote_execution_settings.immediate_submit
        if not (pretended or unfinished or workflow.execution_settings.no_hooks):
            tidy_up()

    return execute_and_tidy_up


for each in RECORDED:
    watch_lineage(each)
    remake_when_needed(each)
    for target in spellings(published(each)):

        rule:
            name:
                target
            input:
                each.output.record,


if workflow.is_main_process:
    spare_users_files()
    check_jobs_past_ancient_inputs()
    workflow.execute = then_tidy_up(workflow.execute)

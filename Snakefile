from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir, "config.yaml")


include: "workflow/rules/presets.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/step.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/outside.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/tune.smk"
include: "workflow/rules/blend.smk"
include: "workflow/rules/rankers.smk"
include: "workflow/rules/recommend.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        main_results,


if engine.is_main:
    with plain_errors():
        guards.spare_inputs(wiring.rules.values(), settings, engine.config_files)
        guards.spare_other_results(wiring.rules.values())
    engine.after_success(tidy_up)


onstart:
    start()


onerror:
    repeat_errors(STARTED[0], engine.on_cluster)

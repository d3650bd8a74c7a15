import re

from blendrec.blend import BLENDERS


rule score_blender:
    input:
        needs(plan.score_blender),
    output:
        score="results/blenders/{method}/{subset}.json",
        record="results/records/blenders/{method}/{subset}.json",
    log:
        "results/logs/blenders/{method}/{subset}.log",
    wildcard_constraints:
        method="|".join(BLENDERS),
        subset="|".join(map(re.escape, settings.subsets)),
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(lambda wildcards: tables(settings.subsets[wildcards.subset])(wildcards)),
    params:
        **job(plan.score_blender),
    script:
        "../scripts/run_step.py"


rule compare_blenders:
    input:
        needs(plan.compare_blenders),
    output:
        table="results/blenders.csv",
        record="results/records/blenders.json",
    log:
        "results/logs/blenders.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.compare_blenders),
    script:
        "../scripts/run_step.py"


rule select_members:
    input:
        needs(plan.select_members),
    output:
        table="results/selection.csv",
        record="results/records/selection.json",
    log:
        "results/logs/selection.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables(settings.candidates)),
    params:
        **job(plan.select_members),
    script:
        "../scripts/run_step.py"


rule write_paper_table:
    input:
        needs(plan.write_paper_table),
    output:
        table="results/paper/table1.csv",
        markdown="results/paper/table1.md",
        record="results/records/paper/table1.json",
    log:
        "results/logs/paper/table1.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.write_paper_table),
    script:
        "../scripts/run_step.py"


rule draw_paper_figure:
    input:
        needs(plan.draw_paper_figure),
    output:
        table="results/paper/figure1.csv",
        figure="results/paper/figure1.svg",
        record="results/records/paper/figure1.json",
    log:
        "results/logs/paper/figure1.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.draw_paper_figure),
    script:
        "../scripts/run_step.py"


rule paper:
    input:
        rules.write_paper_table.output.table,
        rules.draw_paper_figure.output.figure,

import re

from blendrec.paper.plan import PaperPlan

paper_plan = PaperPlan(settings)


rule score_blender:
    input:
        predictions=lambda wildcards: predictions(
            settings.subsets[wildcards.subset], settings.blend_splits()
        ),
        truths=truths(settings.blend_splits()),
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
        job=lambda wildcards: paper_plan.blender_job(wildcards.method, wildcards.subset),
    script:
        "../scripts/score_blender.py"


rule compare_blenders:
    input:
        scores=blender_scores(paper_plan.blends),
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
        job=lambda wildcards: job("compare_blenders"),
    script:
        "../scripts/compare_blenders.py"


rule select_members:
    input:
        predictions=predictions(settings.candidates, settings.blend_splits()),
        truths=truths(settings.blend_splits()),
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
        job=lambda wildcards: paper_plan.selection_job(),
    script:
        "../scripts/select_members.py"


rule write_paper_table:
    input:
        predictions=predictions(paper_plan.table_models, ["holdout"]),
        blends=blender_scores(paper_plan.table_blends),
        truth="results/splits/holdout/truth.parquet",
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
        job=lambda wildcards: paper_plan.table_job(),
    script:
        "../scripts/write_paper_table.py"


rule draw_paper_figure:
    input:
        predictions=predictions(settings.sweep, ["holdout"]),
        truth="results/splits/holdout/truth.parquet",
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
        job=lambda wildcards: paper_plan.figure_job(),
    script:
        "../scripts/draw_paper_figure.py"


rule paper:
    input:
        rules.write_paper_table.output.table,
        rules.draw_paper_figure.output.figure,

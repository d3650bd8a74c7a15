rule fit_blend:
    input:
        predictions=predictions(settings.blend.members, settings.blend_splits()),
        truths=truths(settings.blend_splits()),
        scoring_predictions=predictions(settings.blend.members, settings.scoring_splits()),
        scoring_truths=truths(settings.scoring_splits()),
    output:
        fitted=directory("results/blend/fitted"),
        weights="results/blend/weights.csv",
        predictions="results/blend/held_out.parquet",
        score="results/blend/score.json",
        record="results/records/blend.json",
    log:
        "results/logs/blend.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables(settings.blend.members)),
    params:
        job=lambda wildcards: job(
            "fit_blend", blender_module(), blend=settings.blend, rows=settings.blend_rows()
        ),
    script:
        "../scripts/fit_blend.py"


rule write_submission:
    input:
        blend=ancient(rules.fit_blend.output.fitted),
        blend_record=rules.fit_blend.output.record,
        predictions=predictions(settings.blend.members, ["test"]),
        queries=queries_to_submit,
        layout=rules.read_queries.output.layout,
    output:
        submission="results/submission.csv",
        predictions="results/blend/test.parquet",
        record="results/records/submission.json",
    log:
        "results/logs/submission.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables(settings.blend.members)),
    params:
        job=lambda wildcards: job("write_submission", blender_module()),
    script:
        "../scripts/write_submission.py"

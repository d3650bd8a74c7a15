rule fit_blend:
    input:
        needs(plan.fit_blend),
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
        **job(plan.fit_blend),
    script:
        "../scripts/run_step.py"


rule write_submission:
    input:
        needs(plan.write_submission),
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
        **job(plan.write_submission),
    script:
        "../scripts/run_step.py"

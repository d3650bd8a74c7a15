rule write_leaderboard:
    input:
        predictions=predictions(settings.leaderboard, ["holdout"]),
        records=model_records(settings.leaderboard, "holdout"),
        truth="results/splits/holdout/truth.parquet",
        blend="results/blend/score.json",
        blend_record="results/records/blend.json",
    output:
        table="results/leaderboard.csv",
        record="results/records/leaderboard.json",
    log:
        "results/logs/leaderboard.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        job=lambda wildcards: job("write_leaderboard", models=settings.leaderboard),
    script:
        "../scripts/write_leaderboard.py"


rule cross_validate:
    input:
        predictions=predictions(settings.cv, settings.split.fold_names()),
        truths=truths(settings.split.fold_names()),
    output:
        table="results/cv.csv",
        record="results/records/cv.json",
    log:
        "results/logs/cv.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        job=lambda wildcards: job("cross_validate", models=settings.cv),
    script:
        "../scripts/cross_validate.py"

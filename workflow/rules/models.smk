for stage, entry in STAGES.items():

    rule:
        name:
            f"build_{stage}"
        input:
            train=rules.split_ratings.output.train,
            extra=rules.split_ratings.output.extra,
        output:
            folder=directory(f"results/stages/{stage}/{{digest}}/{{split}}"),
            record=f"results/records/stages/{stage}/{{digest}}/{{split}}.json",
        log:
            f"results/logs/stages/{stage}/{{digest}}/{{split}}.log",
        conda:
            f"../../envs/{entry.environment}.yaml"
        threads: most_threads if entry.threaded else 1
        resources:
            **sized(tables(), stage_built(stage)),
        params:
            job=stage_job(stage),
        script:
            "../scripts/build_stage.py"


for family, entry in FAMILIES.items():

    rule:
        name:
            f"fit_{family}"
        input:
            runnable,
            train=rules.split_ratings.output.train,
            extra=rules.split_ratings.output.extra,
            target=target_of,
            stages=lambda wildcards: stage_folders(stages_of(wildcards)),
            stage_records=lambda wildcards: stage_records(stages_of(wildcards)),
        output:
            predictions="results/predictions/{model}/{split}.parquet",
            fitted=directory("results/fitted/{model}/{split}"),
            record="results/records/models/{model}/{split}.json",
        log:
            "results/logs/models/{model}/{split}.log",
        wildcard_constraints:
            model=plan.family_pattern(family),
        conda:
            f"../../envs/{entry.environment}.yaml"
        threads: most_threads if entry.threaded else 1
        resources:
            **sized(tables(), model_fitted),
            gpu=lambda wildcards: settings.models[wildcards.model].params.gpus(),
        params:
            job=lambda wildcards: plan.model_job(wildcards.model, wildcards.split),
        script:
            "../scripts/fit_model.py"

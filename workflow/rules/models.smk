for stage, entry in STAGES.items():

    rule:
        name:
            f"build_{stage}"
        input:
            needs(plan.build_stage),
        output:
            folder=directory("results/stages/{stage}/{digest}/{split}"),
            record="results/records/stages/{stage}/{digest}/{split}.json",
        log:
            "results/logs/stages/{stage}/{digest}/{split}.log",
        wildcard_constraints:
            stage=stage,
        conda:
            f"../../envs/{entry.environment}.yaml"
        threads: most_threads if entry.threaded else 1
        resources:
            **sized(tables(), stage_built),
        params:
            **job(plan.build_stage),
        script:
            "../scripts/run_step.py"


for family, entry in FAMILIES.items():

    rule:
        name:
            f"fit_{family}"
        input:
            runnable,
            needs(plan.fit_model),
        output:
            predictions="results/predictions/{model}/{split}.parquet",
            fitted=directory("results/fitted/{model}/{split}"),
            record="results/records/models/{model}/{split}.json",
        log:
            "results/logs/models/{model}/{split}.log",
        wildcard_constraints:
            model=names_of(family),
        conda:
            f"../../envs/{entry.environment}.yaml"
        threads: most_threads if entry.threaded else 1
        resources:
            **sized(tables(), model_fitted),
            gpu=lambda wildcards: settings.models[wildcards.model].params.gpus(),
        params:
            **job(plan.fit_model),
        script:
            "../scripts/run_step.py"

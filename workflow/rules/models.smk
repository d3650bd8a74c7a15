for stage, entry in STAGES.items():
    step_rule(
        plan.build_stage,
        "stages/{stage}/{digest}/{split}",
        tables(),
        stage_built,
        name=f"build_{stage}",
        only={"stage": stage},
        threaded=entry.threaded,
        environment=entry.environment,
        folder=directory("results/stages/{stage}/{digest}/{split}"),
    )

for family, entry in FAMILIES.items():
    step_rule(
        plan.fit_model,
        "models/{model}/{split}",
        tables(),
        model_fitted,
        name=f"fit_{family}",
        only={"model": one_of(x for x, own in settings.models.items() if own.family == family)},
        threaded=entry.threaded,
        environment=entry.environment,
        after=[runnable],
        gpu=lambda wildcards: settings.models[wildcards.model].params.gpus(),
        predictions="results/predictions/{model}/{split}.parquet",
        fitted=directory("results/fitted/{model}/{split}"),
    )

for environment in sorted({entry.environment for entry in FAMILIES.values()}):
    step_rule(
        plan.search,
        "tuning/{entry}",
        tables(),
        searched,
        name=f"search_in_{environment}",
        only={"entry": one_of(x for x in settings.searches if environment_of(x) == environment)},
        threaded=True,
        environment=environment,
        after=[searchable],
        gpu=gpus_of_search if environment == "torch" else None,
        trials="results/tuning/{entry}.csv",
        best="results/tuning/{entry}.json",
    )

step_rule(plan.write_tuned, "tuned", tables(), config="results/tuned.yaml")

step_rule(
    plan.export_split,
    "export/{split}",
    tables(),
    only={"split": one_of([*settings.split.names(), SCORED])},
    train="results/export/{split}/train.parquet",
    pairs="results/export/{split}/pairs.parquet",
)
step_rule(
    plan.fit_model,
    "outside/{model}/{split}",
    tables(),
    name="take_outside",
    only={"model": one_of(settings.outside)},
    predictions="results/predictions/{model}/{split}.parquet",
)

for target in ["export", *spellings("results/export")]:

    rule:
        name:
            target
        input:
            exports,

rule read_ratings:
    input:
        source=raw("data.ratings"),
    output:
        table="results/data/ratings.parquet",
        unrated="results/data/unrated.parquet",
        summary="results/data/summary.json",
        record="results/records/data/ratings.json",
    log:
        "results/logs/data/ratings.log",
    conda:
        "../../envs/core.yaml"
    threads: settings.sections.threads
    params:
        job=lambda wildcards: job(
            "read_ratings",
            content=plan.content("data.ratings"),
            format=settings.data.format,
        ),
    script:
        "../scripts/read_ratings.py"


rule read_queries:
    input:
        sources=raw("data.queries"),
        ratings=rules.read_ratings.output.table,
    output:
        table="results/data/queries.parquet",
        layout="results/data/queries.json",
        record="results/records/data/queries.json",
    log:
        "results/logs/data/queries.log",
    conda:
        "../../envs/core.yaml"
    params:
        job=lambda wildcards: job(
            "read_queries",
            content=plan.content("data.queries"),
            format=settings.data.queries_format,
        ),
    script:
        "../scripts/read_queries.py"


for label, key, options in [
    ("interactions", "data.interactions", settings.data.interactions_format),
    ("holdout_pairs", "split.file", settings.data.queries_format),
]:

    rule:
        name:
            f"read_{label}"
        input:
            sources=raw(key),
        output:
            table=f"results/data/{label}.parquet",
            record=f"results/records/data/{label}.json",
        log:
            f"results/logs/data/{label}.log",
        conda:
            "../../envs/core.yaml"
        params:
            job=pairs_job(key, options),
        script:
            "../scripts/read_pairs.py"


rule split_ratings:
    input:
        ratings=rules.read_ratings.output.table,
        interactions=[rules.read_ratings.output.unrated]
        + ["results/data/interactions.parquet"] * bool(settings.data.interactions),
        rated_queries=when(
            lambda wildcards: plan.queries_are_rated, [rules.read_queries.output.table]
        ),
        listed=when(
            lambda wildcards: settings.split.affecting(wildcards.split).file,
            ["results/data/holdout_pairs.parquet"],
        ),
        # So that a broken query file stops the run before any fit.
        checked=ancient(rules.read_queries.output.layout),
    output:
        train="results/splits/{split}/train.parquet",
        extra="results/splits/{split}/extra.parquet",
        target="results/splits/{split}/target.parquet",
        truth="results/splits/{split}/truth.parquet",
        record="results/records/splits/{split}.json",
    log:
        "results/logs/splits/{split}.log",
    conda:
        "../../envs/core.yaml"
    params:
        job=lambda wildcards: job(
            "split_ratings", split=settings.split.affecting(wildcards.split)
        ),
    script:
        "../scripts/split_ratings.py"

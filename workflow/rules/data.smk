# The files are no outputs, because Snakemake deletes those when a job starts or fails.
rule download:
    log:
        "results/logs/download.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/download.py"


rule read_ratings:
    input:
        present("data.ratings"),
    output:
        table="results/data/ratings.parquet",
        unrated="results/data/unrated.parquet",
        summary="results/data/summary.json",
        record="results/records/data/ratings.json",
    log:
        "results/logs/data/ratings.log",
    conda:
        "../../envs/core.yaml"
    threads: most_threads
    resources:
        **sized(reading("data.ratings")),
    params:
        sources=raw("data.ratings"),
        job=lambda wildcards: job(
            "read_ratings",
            content=plan.content("data.ratings"),
            format=settings.data.format,
        ),
    script:
        "../scripts/read_ratings.py"


rule read_queries:
    input:
        present("data.queries"),
        ratings=rules.read_ratings.output.table,
        summary=rules.read_ratings.output.summary,
    output:
        table="results/data/queries.parquet",
        layout="results/data/queries.json",
        record="results/records/data/queries.json",
    log:
        "results/logs/data/queries.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(reading("data.queries"), tables()),
    params:
        sources=raw("data.queries"),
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
            present(key),
            ratings=rules.read_ratings.output.table,
            summary=rules.read_ratings.output.summary,
        output:
            table=f"results/data/{label}.parquet",
            record=f"results/records/data/{label}.json",
        log:
            f"results/logs/data/{label}.log",
        conda:
            "../../envs/core.yaml"
        resources:
            **sized(reading(key), tables()),
        params:
            sources=raw(key),
            job=pairs_job(key, options),
        script:
            "../scripts/read_pairs.py"


rule check_memory:
    input:
        rules.read_ratings.output.summary,
    output:
        passed=touch("results/data/memory.checked"),
    log:
        "results/logs/data/memory.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    params:
        message=lambda wildcards, input: refusal() and f"{ERROR_PREFIX}{refusal()}",
    shell:
        "test -z {params.message:q} || (echo {params.message:q} | tee {log} >&2; false)"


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
        # So that a broken query file or too large a model stops the run before any fit.
        checked=[
            ancient(rules.read_queries.output.layout),
            ancient(rules.check_memory.output.passed),
        ],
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
    resources:
        **sized(tables()),
    params:
        job=lambda wildcards: job("split_ratings", split=settings.split.affecting(wildcards.split)),
    script:
        "../scripts/split_ratings.py"

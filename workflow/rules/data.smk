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
        needs(plan.read_ratings),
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
        **job(plan.read_ratings),
    script:
        "../scripts/run_step.py"


rule read_queries:
    input:
        needs(plan.read_queries),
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
        **job(plan.read_queries),
    script:
        "../scripts/run_step.py"


for label, key, read in [
    ("interactions", "data.interactions", plan.read_interactions),
    ("holdout_pairs", "split.file", plan.read_holdout_pairs),
    ("items", "data.items", plan.read_items),
]:

    rule:
        name:
            f"read_{label}"
        input:
            needs(read),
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
            **job(read),
        script:
            "../scripts/run_step.py"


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
        needs(plan.split_ratings),
        # So that a broken query file or too large a model stops the run before any fit.
        ancient(rules.read_queries.output.layout),
        ancient(rules.check_memory.output.passed),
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
        **job(plan.split_ratings),
    script:
        "../scripts/run_step.py"

# The files are no outputs, because Snakemake deletes those when a job starts or fails.
rule download:
    log:
        "results/logs/download.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/download.py"


step_rule(
    plan.read_ratings,
    "data/ratings",
    reading("data.ratings"),
    threaded=True,
    table="results/data/ratings.parquet",
    unrated="results/data/unrated.parquet",
    summary="results/data/summary.json",
)
step_rule(
    plan.read_queries,
    "data/queries",
    reading("data.queries"),
    tables(),
    table="results/data/queries.parquet",
    layout="results/data/queries.json",
)
# No fit waits for these two, so they go first to report a broken file early.
step_rule(
    plan.read_sample,
    "data/sample",
    reading("data.sample"),
    reading("data.queries"),
    tables(),
    priority=1,
    table="results/data/sample.parquet",
    layout="results/data/sample.json",
)
step_rule(
    plan.read_test,
    "data/test",
    reading("data.test"),
    tables(),
    priority=1,
    truth="results/data/test_truth.parquet",
    target="results/data/test_target.parquet",
    about="results/data/test.json",
)
for read, label, key in [
    (plan.read_interactions, "data/interactions", "data.interactions"),
    (plan.read_holdout_pairs, "data/holdout_pairs", "split.file"),
]:
    step_rule(read, label, reading(key), tables(), table=f"results/{label}.parquet")
step_rule(
    plan.read_users,
    "data/users",
    reading("data.users"),
    tables(),
    folder=directory("results/data/users"),
)
step_rule(
    plan.read_items,
    "data/items",
    reading("data.items"),
    tables(),
    table="results/data/items.parquet",
    folder=directory("results/data/items"),
)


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


step_rule(
    plan.split_ratings,
    "splits/{split}",
    tables(),
    # So that a broken query file or too large a model stops the run before any fit.
    after=[ancient(rules.read_queries.output.layout), ancient(rules.check_memory.output.passed)],
    train="results/splits/{split}/train.parquet",
    extra="results/splits/{split}/extra.parquet",
    target="results/splits/{split}/target.parquet",
    truth="results/splits/{split}/truth.parquet",
)

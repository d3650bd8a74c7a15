# Live products read the model and the lists, and Snakemake deletes a job's outputs when it starts
# or fails. So these are `published`: their jobs swap them in, and upkeep.smk makes them targets.
rule save_model:
    input:
        needs(plan.save_model),
    output:
        record="results/records/model.json",
    log:
        "results/logs/model.log",
    conda:
        "../../envs/core.yaml"
    threads: most_threads
    resources:
        **sized(tables(), members_held),
    params:
        **job(plan.save_model),
        published="results/model",
    script:
        "../scripts/run_step.py"


rule recommend_items:
    input:
        needs(plan.recommend_items),
    output:
        record="results/records/recommendations.json",
    log:
        "results/logs/recommendations.log",
    conda:
        "../../envs/core.yaml"
    threads: most_threads
    resources:
        **sized(members_held, lists),
    params:
        **job(plan.recommend_items),
        published="results/recommendations.csv",
    script:
        "../scripts/run_step.py"


rule find_similar_items:
    input:
        needs(plan.find_similar_items),
    output:
        record="results/records/similar_items.json",
    log:
        "results/logs/similar_items.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(members_held, lists),
    params:
        **job(plan.find_similar_items),
        published="results/similar_items.csv",
    script:
        "../scripts/run_step.py"


rule score_ranking:
    input:
        needs(plan.score_ranking),
    output:
        table="results/ranking.csv",
        record="results/records/ranking.json",
    log:
        "results/logs/ranking.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables(), members_held, lists),
    params:
        **job(plan.score_ranking),
    script:
        "../scripts/run_step.py"

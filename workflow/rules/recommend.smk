# Live products read the model and the lists, and Snakemake deletes a job's outputs when it starts
# or fails. So these are `published`: their jobs swap them in, and upkeep.smk makes them targets.
rule save_model:
    input:
        unpack(lambda wildcards: member_inputs("test")),
        present("data.items"),
        blend=ancient(rules.fit_blend.output.fitted),
        blend_record=rules.fit_blend.output.record,
        score=rules.fit_blend.output.score,
        summary=rules.read_ratings.output.summary,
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
        published="results/model",
        titles=raw("data.items"),
        job=lambda wildcards: job(
            "save_model",
            **plan.member_settings(),
            picker=settings.recommend.picker,
            titles=plan.content("data.items"),
            items_format=settings.data.items_format,
        ),
    script:
        "../scripts/save_model.py"


rule recommend_items:
    input:
        model_record=rules.save_model.output.record,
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
        model=rules.save_model.params.published,
        published="results/recommendations.csv",
        job=lambda wildcards: job(
            "recommend_items", n=settings.recommend.n, order=settings.recommend.order
        ),
    script:
        "../scripts/recommend_items.py"


rule find_similar_items:
    input:
        model_record=rules.save_model.output.record,
    output:
        record="results/records/similar_items.json",
    log:
        "results/logs/similar_items.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(members_held, lists),
    params:
        model=rules.save_model.params.published,
        published="results/similar_items.csv",
        job=lambda wildcards: job("find_similar_items", n=settings.recommend.n),
    script:
        "../scripts/find_similar_items.py"


rule score_ranking:
    input:
        unpack(lambda wildcards: member_inputs(plan.ranking_split())),
        truth=lambda wildcards: truths([plan.ranking_split()])[0],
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
        job=lambda wildcards: job(
            "score_ranking",
            **plan.member_settings(),
            picker=settings.recommend.picker,
            n=settings.recommend.n,
        ),
    script:
        "../scripts/score_ranking.py"

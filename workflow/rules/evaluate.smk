rule write_leaderboard:
    input:
        needs(plan.write_leaderboard),
    output:
        table="results/leaderboard.csv",
        record="results/records/leaderboard.json",
    log:
        "results/logs/leaderboard.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.write_leaderboard),
    script:
        "../scripts/run_step.py"


rule cross_validate:
    input:
        needs(plan.cross_validate),
    output:
        table="results/cv.csv",
        record="results/records/cv.json",
    log:
        "results/logs/cv.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.cross_validate),
    script:
        "../scripts/run_step.py"

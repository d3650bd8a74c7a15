report: "../report/workflow.rst"


rule write_report:
    input:
        needs(plan.write_report),
        main_results,
    output:
        page=report("results/report.html", "../report/page.rst", category="Results"),
        correlations=report(
            "results/report/correlations.csv",
            "../report/correlations.rst",
            category="Results",
        ),
        jobs=report("results/report/jobs.csv", "../report/jobs.rst", category="Results"),
        record="results/records/report.json",
    log:
        "results/logs/report.log",
    conda:
        "../../envs/core.yaml"
    resources:
        **sized(tables()),
    params:
        **job(plan.write_report),
    script:
        "../scripts/run_step.py"

include: "report_inputs.smk"


report: "../report/workflow.rst"


rule write_report:
    input:
        unpack(report_sources),
        records=lambda wildcards: reported_jobs().records,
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
        job=report_job,
    script:
        "../scripts/write_report.py"

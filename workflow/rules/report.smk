report: "../report/workflow.rst"


step_rule(
    plan.write_report,
    "report",
    tables(),
    after=[main_results],
    page=report("results/report.html", "../report/page.rst", "Results"),
    correlations=report("results/report/correlations.csv", "../report/correlations.rst", "Results"),
    jobs=report("results/report/jobs.csv", "../report/jobs.rst", "Results"),
)

from blendrec.steps.report import write_report
from blendrec.workflow.job import running

with running(snakemake) as job:
    write_report(job.settings, snakemake.input, snakemake.output)

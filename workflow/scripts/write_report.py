from blendrec.jobs.harness import running
from blendrec.jobs.report import write_report

with running(snakemake) as job:
    write_report(job.settings, snakemake.input, snakemake.output)

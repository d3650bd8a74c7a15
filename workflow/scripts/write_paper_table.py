from blendrec.jobs.harness import running
from blendrec.jobs.paper import write_paper_table

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_paper_table(job.settings["models"], inputs, outputs)

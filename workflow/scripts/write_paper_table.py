from blendrec.steps.paper import write_paper_table
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_paper_table(job.settings["models"], inputs, outputs)

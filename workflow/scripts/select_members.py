from blendrec.steps.selection import write_selection
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_selection(job.settings, inputs, outputs.table)

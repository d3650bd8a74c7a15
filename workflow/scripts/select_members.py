from blendrec.jobs.harness import running
from blendrec.jobs.selection import write_selection

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_selection(job.settings, inputs, outputs.table)

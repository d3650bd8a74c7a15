from blendrec.jobs.harness import running
from blendrec.jobs.recommend import write_lists

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_lists(job.settings, inputs.model, outputs.table)

from blendrec.jobs.harness import running
from blendrec.jobs.recommend import write_similar

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_similar(job.settings, inputs.model, outputs.table)

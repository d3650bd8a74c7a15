from blendrec.jobs.harness import running
from blendrec.jobs.read import pairs

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    pairs(inputs.sources, job.settings["format"], outputs.table)

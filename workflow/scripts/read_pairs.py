from blendrec.jobs.harness import running
from blendrec.jobs.read import pairs

outputs = snakemake.output

with running(snakemake) as job:
    pairs(snakemake.params.sources, job.settings["format"], outputs.table)

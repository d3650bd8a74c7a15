from blendrec.jobs.harness import running
from blendrec.jobs.read import ratings

source, outputs = snakemake.params.sources[0], snakemake.output

with running(snakemake) as job:
    ratings(source, job.settings["format"], outputs.table, outputs.unrated, outputs.summary)

from blendrec.steps.read import ratings
from blendrec.workflow.job import running

source, outputs = snakemake.params.sources[0], snakemake.output

with running(snakemake) as job:
    ratings(source, job.settings["format"], outputs.table, outputs.unrated, outputs.summary)

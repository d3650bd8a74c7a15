from blendrec.steps.read import Rated, pairs
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    rated = Rated(inputs.ratings, inputs.summary)
    pairs(snakemake.params.sources, job.settings["format"], rated, outputs.table)

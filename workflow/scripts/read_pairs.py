from blendrec.jobs.harness import running
from blendrec.jobs.read import Rated, pairs

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    rated = Rated(inputs.ratings, inputs.summary)
    pairs(snakemake.params.sources, job.settings["format"], rated, outputs.table)

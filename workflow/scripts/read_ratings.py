from blendrec.jobs.harness import running
from blendrec.jobs.read import ratings

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    ratings(
        inputs.source[0], job.settings["format"], outputs.table, outputs.unrated, outputs.summary
    )

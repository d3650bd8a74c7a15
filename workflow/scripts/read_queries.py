from blendrec.jobs.harness import running
from blendrec.jobs.read import Rated, queries

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    queries(
        snakemake.params.sources,
        job.settings["format"],
        Rated(inputs.ratings, inputs.summary),
        outputs.table,
        outputs.layout,
    )

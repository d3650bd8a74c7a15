from blendrec.steps.read import Rated, queries
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    queries(
        snakemake.params.sources,
        job.settings["format"],
        Rated(inputs.ratings, inputs.summary),
        outputs.table,
        outputs.layout,
    )

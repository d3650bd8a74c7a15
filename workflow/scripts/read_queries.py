from blendrec.jobs.harness import running
from blendrec.jobs.read import queries

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    queries(
        snakemake.params.sources,
        job.settings["format"],
        inputs.ratings,
        outputs.table,
        outputs.layout,
    )

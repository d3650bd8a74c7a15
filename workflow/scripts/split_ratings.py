from blendrec.steps.split import write_split
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_split(
        snakemake.wildcards.split,
        job.settings["split"],
        inputs.ratings,
        inputs.interactions,
        inputs.rated_queries,
        inputs.listed,
        outputs,
    )

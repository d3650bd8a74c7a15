from blendrec.jobs.harness import running
from blendrec.jobs.split import write_split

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

from blendrec.jobs.blend import submit
from blendrec.jobs.harness import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    submit(inputs.blend, inputs.predictions, inputs.queries, inputs.layout, outputs)

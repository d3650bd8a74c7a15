from blendrec.steps.blend import submit
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    submit(inputs.blend, inputs.predictions, inputs.queries, inputs.layout, outputs)

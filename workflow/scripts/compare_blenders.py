from blendrec.steps.compare import write_blenders
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_blenders(inputs.scores, outputs.table)

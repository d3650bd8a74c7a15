from blendrec.jobs.compare import write_blenders
from blendrec.jobs.harness import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_blenders(inputs.scores, outputs.table)

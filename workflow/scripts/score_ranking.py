from blendrec.steps.recommend import write_ranking
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_ranking(job.settings, inputs, outputs.table)

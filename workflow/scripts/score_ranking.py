from blendrec.jobs.harness import running
from blendrec.jobs.recommend import write_ranking

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_ranking(job.settings, inputs, outputs.table)

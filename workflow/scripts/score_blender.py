from blendrec.jobs.compare import score_blender
from blendrec.jobs.harness import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    score_blender(snakemake.wildcards.subset, job.settings, inputs, outputs.score)

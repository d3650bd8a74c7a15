from blendrec.steps.compare import score_blender
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    score_blender(snakemake.wildcards.subset, job.settings, inputs, outputs.score)

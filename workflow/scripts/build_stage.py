from blendrec.steps.fit import build_stage
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    build_stage(job.settings, inputs.train, inputs.extra, outputs.folder)

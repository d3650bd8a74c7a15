from blendrec.steps.evaluate import write_cv
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_cv(job.settings["models"], inputs.predictions, inputs.truths, outputs.table)

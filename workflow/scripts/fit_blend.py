from blendrec.jobs.blend import fit_blend
from blendrec.jobs.harness import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    fit_blend(job.settings["blend"], inputs.predictions, inputs.truths, outputs)

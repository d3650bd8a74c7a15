from blendrec.steps.blend import fit_blend
from blendrec.workflow.job import running

with running(snakemake) as job:
    fit_blend(job.settings, snakemake.input, snakemake.output)

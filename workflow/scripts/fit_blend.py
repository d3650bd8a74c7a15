from blendrec.jobs.blend import fit_blend
from blendrec.jobs.harness import running

with running(snakemake) as job:
    fit_blend(job.settings, snakemake.input, snakemake.output)

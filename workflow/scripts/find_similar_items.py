from blendrec.jobs.harness import running
from blendrec.jobs.recommend import write_similar

with running(snakemake) as job:
    write_similar(job.settings, snakemake.params.model, snakemake.params.published)

from blendrec.jobs.harness import running
from blendrec.jobs.recommend import write_lists

with running(snakemake) as job:
    write_lists(job.settings, snakemake.params.model, snakemake.params.published)

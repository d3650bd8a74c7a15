from blendrec.steps.recommend import write_lists
from blendrec.workflow.job import running

with running(snakemake) as job:
    write_lists(job.settings, snakemake.params.model, snakemake.params.published)

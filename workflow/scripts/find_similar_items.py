from blendrec.steps.recommend import write_similar
from blendrec.workflow.job import running

with running(snakemake) as job:
    write_similar(job.settings, snakemake.params.model, snakemake.params.published)

from types import SimpleNamespace

from blendrec.steps.recommend import save_model
from blendrec.workflow.job import running

inputs = SimpleNamespace(**dict(snakemake.input.items()), titles=snakemake.params.titles)

with running(snakemake) as job:
    save_model(job.settings, inputs, snakemake.params.published)

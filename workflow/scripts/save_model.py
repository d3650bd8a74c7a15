from types import SimpleNamespace

from blendrec.jobs.harness import running
from blendrec.jobs.recommend import save_model

inputs = SimpleNamespace(**dict(snakemake.input.items()), titles=snakemake.params.titles)

with running(snakemake) as job:
    save_model(job.settings, inputs, snakemake.params.published)

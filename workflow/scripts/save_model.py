from blendrec.jobs.harness import running
from blendrec.jobs.recommend import save_model

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    save_model(job.settings, inputs, outputs.folder)

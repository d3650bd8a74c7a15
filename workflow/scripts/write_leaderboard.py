from blendrec.steps.evaluate import write_leaderboard
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    write_leaderboard(job.settings["models"], inputs, outputs.table)

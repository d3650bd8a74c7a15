from blendrec.jobs.harness import running
from blendrec.jobs.paper import draw_paper_figure

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    draw_paper_figure(job.settings["points"], inputs, outputs)

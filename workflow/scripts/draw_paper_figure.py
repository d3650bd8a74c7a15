from blendrec.steps.paper import draw_paper_figure
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    draw_paper_figure(job.settings["points"], inputs, outputs)

from blendrec.workflow.job import run_step

run_step(snakemake)

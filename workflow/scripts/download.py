from blendrec.workflow.download import download
from blendrec.workflow.job import logged

with logged(snakemake):
    download()

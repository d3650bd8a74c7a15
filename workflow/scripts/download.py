from blendrec.download import download
from blendrec.jobs.harness import logged

with logged(snakemake):
    download()

"""Running the steps under Snakemake."""

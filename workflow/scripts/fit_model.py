from blendrec.steps.fit import fit_model, read_dataset
from blendrec.workflow.job import running

inputs, outputs = snakemake.input, snakemake.output

with running(snakemake) as job:
    job.facts = fit_model(
        f"{snakemake.wildcards.model} on {snakemake.wildcards.split}",
        job.settings,
        read_dataset(inputs.train, inputs.extra),
        inputs.stages,
        inputs.target,
        outputs.predictions,
        outputs.fitted,
    )

import gc

gc.set_threshold(50_000)  # The imports make many objects and no garbage.

from blendrec.workflow.job import run_step  # noqa: E402

run_step(snakemake)
gc.freeze()  # Collecting at exit would take a fifth of a short job's time.

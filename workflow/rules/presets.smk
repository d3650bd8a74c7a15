from blendrec.config import preset_files
from blendrec.workflow.console import plain_errors

with plain_errors("Config key `extends`: "):
    extended = preset_files(str(config["extends"]) if "extends" in config else None)

# After each of these, Snakemake applies the user's own files and --config again.
for path in extended:

    configfile: path


config.pop("extends", None)

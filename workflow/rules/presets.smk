from blendrec.config import preset_files
from blendrec.errors import ERROR_PREFIX, BlendrecError

try:
    extended = preset_files(str(config["extends"]) if "extends" in config else None)
except BlendrecError as error:
    raise SystemExit(f"{ERROR_PREFIX}Config key `extends`: {error}")

# After each of these, Snakemake applies the user's own files and --config again.
for path in extended:

    configfile: path


config.pop("extends", None)

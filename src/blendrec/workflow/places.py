"""Where rules write under any config, such as for a model that has since been dropped."""

import re
from pathlib import Path
from typing import NamedTuple

from blendrec.storage.files import MODEL_FILES

RESULTS = Path("results")
NOTES = Path(".snakemake/blendrec")  # What is kept between runs, and is no job's output.


class RuleFiles(NamedTuple):
    """With bare wildcards, as in `results/splits/{split}/train.parquet`."""

    outputs: dict[str, str]
    log: str
    published: str | None  # A result that the job swaps in by itself, since live products read it.

    def published_files(self) -> list[str]:
        """A model's folder may hold the user's files as well."""
        if (path := self.published) is None:
            return []
        return [path] if Path(path).suffix else [f"{path}/{name}" for name in MODEL_FILES]


def existing(pattern: str) -> dict[Path, dict[str, str]]:
    """The paths that match, each with its wildcards."""
    named = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(pattern))
    paths = Path().glob(re.sub(r"\{\w+\}", "*", pattern))
    return {path: x.groupdict() for path in paths if (x := re.fullmatch(named, path.as_posix()))}

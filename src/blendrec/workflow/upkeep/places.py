"""Where rules write under any config, such as for a model that has since been dropped."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from snakemake.io import regex_from_filepattern, strip_wildcard_constraints

from blendrec.storage.files import MODEL_FILES

RESULTS = Path("results")


def patterns(files: Iterable[Any]) -> list[str]:
    """A rule's files with bare wildcards, as in `results/splits/{split}/train.parquet`."""
    return [strip_wildcard_constraints(str(file)) for file in files]


def existing(pattern: str) -> list[Path]:
    return list(Path().glob(re.sub(r"\{\w+\}", "*", pattern)))


def wildcards_of(path: Path, pattern: str) -> dict[str, str]:
    match = re.match(regex_from_filepattern(pattern), path.as_posix())
    return match.groupdict() if match else {}


def published(rule: Any) -> str | None:
    """The result that a rule swaps in by itself, since live products read it."""
    return rule.params.get("published")


def published_files(rule: Any) -> list[str]:
    """A model's folder may hold the user's files as well."""
    if (path := published(rule)) is None:
        return []
    return [path] if Path(path).suffix else [f"{path}/{name}" for name in MODEL_FILES]

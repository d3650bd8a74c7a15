"""The user's files that a config names."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from blendrec.config import Config
from blendrec.errors import BlendrecError
from blendrec.reading.parts import files_of
from blendrec.workflow.fingerprint import file_hash

WHERE_TO_GET_DATA = """
For the Kaggle job, put data_train.csv and sampleSubmission.csv, plain or zipped, in data/.
They are at https://www.kaggle.com/competitions/cil-collaborative-filtering-2022/data, and
`snakemake --cores 1 download` fetches them with your Kaggle credentials.
For your own ratings, set data.ratings and data.queries in config.yaml, or run `blendrec run FILE`.
To try blendrec on synthetic data, run `make demo`."""

KAGGLE_FILES = "data/data_train.csv", "data/sampleSubmission.csv"
FILE_KEYS = (
    "data.ratings",
    "data.queries",
    "data.sample",
    "data.test",
    "data.interactions",
    "data.users",
    "data.items",
    "split.file",
)

_file_hash = cache(file_hash)


def user_files(config: Config, key: str) -> list[str]:
    """The files under a key such as `data.queries`. A zip of the same name will do."""
    section, name = key.split(".")
    given = getattr(getattr(config, section), name) or []
    found = []
    for path in (Path(x).expanduser() for x in ([given] if isinstance(given, str) else given)):
        choices = [own for own in (path, Path(f"{path}.zip")) if own.exists()]
        if not choices:
            advice = WHERE_TO_GET_DATA if str(path) in KAGGLE_FILES else ""
            raise BlendrecError(f"There is no file {path}, which `{key}` names.{advice}")
        found.append(str(choices[0]))
    return found


def contents(paths: Iterable[str]) -> list[str]:
    """Hashes, with the files' names, which say how to read them, and without the folders above."""
    return [
        f"{file.relative_to(path.parent)} {_file_hash(file)}"
        for path in map(Path, paths)
        for file in files_of(path)
    ]

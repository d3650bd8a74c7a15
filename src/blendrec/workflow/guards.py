"""Refusing a run that would delete or overwrite a user's file.

Snakemake deletes whatever lies where a job is about to write.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from blendrec.config import Config
from blendrec.errors import BlendrecError
from blendrec.reading.parts import files_of
from blendrec.runtime.registry import Entry
from blendrec.workflow.inputs import FILE_KEYS, user_files
from blendrec.workflow.places import RESULTS, RuleFiles, existing

CONFIG_VARIABLE = "BLENDREC_CONFIG_FILES"  # Those that `blendrec run` merged, as JSON.
SIGNS_OF_A_RUN = "records/data", "logs/data/ratings.log"
WAY_OUT = "Move it, or run in another folder: `blendrec run` takes one with --out."


def _inputs(config: Config, config_files: Iterable[str]) -> Iterator[tuple[str, Path]]:
    merged = json.loads(os.environ.get(CONFIG_VARIABLE, "[]"))
    yield from (("a config file", Path(path)) for path in (*config_files, *merged))
    for key in FILE_KEYS:
        with suppress(BlendrecError):  # A missing file stops only the runs that need it.
            yield from ((f"`{key}`", Path(path)) for path in user_files(config, key))
    for name in config.outside:
        yield from ((f"`models.{name}`", path) for path in config.models[name].params.files())
    for name, target in config.families.items():
        if file := Entry(target).file:
            yield f"`families.{name}`", file


def spare_inputs(rules: Collection[RuleFiles], config: Config, config_files: Iterable[str]) -> None:
    """Paths are compared with their links followed, on both sides."""
    written = {x for own in rules for x in (*own.outputs.values(), own.log, *own.published_files())}
    places = {path.resolve(): path for pattern in written for path in existing(pattern)}
    folders = {Path(pattern.partition("{")[0] + "x").parent.resolve() for pattern in written}
    for role, given in _inputs(config, config_files):
        if any(folder.is_relative_to(given.resolve()) for folder in folders):
            raise BlendrecError(f"{given} is {role}, and a run writes into that folder. {WAY_OUT}")
        for file in map(Path.resolve, files_of(given)):
            if place := next((places[own] for own in (file, *file.parents) if own in places), None):
                raise BlendrecError(f"{given} is {role}, and a run replaces {place}. {WAY_OUT}")


def spare_other_results(rules: Collection[RuleFiles]) -> None:
    """Before the first run in a folder, nothing under the names of our results can be ours."""
    if any((RESULTS / sign).exists() for sign in SIGNS_OF_A_RUN):
        return
    written = [path for rule in rules for path in (*rule.outputs.values(), rule.published) if path]
    for path in sorted({Path(*Path(own).parts[:2]) for own in written}):
        if path.is_file() or any(own.is_file() for own in path.rglob("*")):
            raise BlendrecError(
                f"{path.absolute()} is not from blendrec, and a run could overwrite it. {WAY_OUT}"
            )

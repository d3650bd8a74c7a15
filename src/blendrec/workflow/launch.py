"""`blendrec run`: the workflow, in any folder."""

import json
import multiprocessing
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from blendrec.config import Config, preset_files, read_yaml
from blendrec.errors import BlendrecError
from blendrec.runtime.registry import Entry
from blendrec.settings import merged
from blendrec.storage.files import atomic
from blendrec.workflow.console import run_snakemake
from blendrec.workflow.guards import CONFIG_VARIABLE
from blendrec.workflow.inputs import FILE_KEYS, user_files
from blendrec.workflow.passthrough import Passthrough

CONFIG_NAME = ".blendrec.yaml"


def _absolute(paths: str | list[str]) -> Any:
    if isinstance(paths, list):
        return [_absolute(path) for path in paths]
    return str(Path(paths).expanduser().absolute())


def _file_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a config that names the user's files, with absolute paths."""
    checked = Config(config)
    files: dict[str, Any] = {}
    for section, name in (key.split(".") for key in FILE_KEYS):
        paths = getattr(getattr(checked, section), name)
        files.setdefault(section, {})[name] = paths and _absolute(paths)
    folders = {name: _absolute(checked.models[name].params.folder) for name in checked.outside}
    files["models"] = {name: {"folder": own} for name, own in folders.items()}
    files["families"] = {x: Entry(own).anchored().target for x, own in checked.families.items()}
    return files


def _overridden(config: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A preset that the overrides extend changes settings, and not which files are read."""
    if "extends" in overrides:
        files = _file_settings(config)
        for path in preset_files(str(overrides["extends"])):
            config = merged(config, read_yaml(path))
        config = merged(config, files)
    config = {key: value for key, value in merged(config, overrides).items() if key != "extends"}
    return merged(config, _file_settings(config))


def _spare_config_files(paths: list[Path], out: Path) -> None:
    """Snakemake gets only a merged copy, so the workflow's check must be told of the originals."""
    for path in paths:
        if path.resolve() == (out / CONFIG_NAME).resolve():
            raise BlendrecError(f"Every run rewrites {path}. Copy it, and name the copy.")
    os.environ[CONFIG_VARIABLE] = json.dumps([str(path.absolute()) for path in paths])


def run_workflow(
    config: Mapping[str, Any], out: Path, cores: int, extra: Sequence[str], own: Path | None = None
) -> int:
    """Run Snakemake in `out` on a whole config, with this machine's `cores`. Returns its status.

    `extra` holds targets and then options, which win over the other arguments. With any option,
    Snakemake prints all that it would. `own` is the user's config file, if any.
    """
    theirs = Passthrough(extra)
    _spare_config_files([Path(x) for x in (own, *(theirs.given.configfile or [])) if x], out)
    config = _overridden(config, theirs.config)
    checked = Config(config)  # A mistake stops the run before anything is written.
    for key in FILE_KEYS:
        user_files(checked, key)
    words = theirs.command(out / CONFIG_NAME, cores, job_threads=checked.sections.threads)
    plain = not any(word.startswith("-") for word in extra)
    with atomic(out / CONFIG_NAME) as partial:
        partial.write_text(yaml.safe_dump(config), encoding="utf-8")
    # A fork has imported half of what the workflow needs, which matters when there is little to do.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    process = context.Process(target=run_snakemake, args=(out, words, plain))
    process.start()
    while process.exitcode is None:
        with suppress(KeyboardInterrupt):  # Snakemake got it too, and needs time to clean up.
            process.join()
    return process.exitcode

"""What the Snakefile asks of the config: which files a job reads, and what it may know.

Snakemake misses changes of file content, of imported code and of nested parameters. So each job
gets one string parameter, which holds its own settings and those hashes.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

from blendrec.config import WORKFLOW, Config
from blendrec.data.splits import covers_targets
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES, STAGES
from blendrec.models.base import StageParams
from blendrec.reading.parts import files_of
from blendrec.runtime.memory import own_limit
from blendrec.settings import Settings
from blendrec.storage.files import read_json, write_json
from blendrec.workflow.fingerprint import code_hash, file_hash
from blendrec.workflow.verdict import Verdict

WHERE_TO_GET_DATA = """
For the Kaggle job, put data_train.csv and sampleSubmission.csv, plain or zipped, in data/.
They are at https://www.kaggle.com/competitions/cil-collaborative-filtering-2022/data, and
`snakemake --cores 1 download` fetches them with your Kaggle credentials.
For your own ratings, set data.ratings and data.queries in config.yaml, or run `blendrec run FILE`.
To try blendrec on synthetic data, run `make demo`."""

KAGGLE_FILES = "data/data_train.csv", "data/sampleSubmission.csv"
FILE_KEYS = "data.ratings", "data.queries", "data.interactions", "data.items", "split.file"
KEPT_SPLITS = "holdout", "ranking", "test"
VERDICT = Path(".snakemake/blendrec/queries.json")
JUDGE = Path(__file__).parents[1] / "data/resemblance.py"

_content = cache(file_hash)


def stop(message: object) -> NoReturn:
    """End the run with a message alone; Snakemake would wrap an exception in a traceback."""
    raise SystemExit(f"blendrec error: {message}")


def _plain(value: Any) -> Any:
    if not isinstance(value, Settings):
        raise TypeError(f"{value!r} cannot be a job's setting")
    return value.model_dump(mode="json")


def job(script: str, *modules: str, **settings: Any) -> str:
    """A job's parameter. `modules` are those that it loads by name, such as its family."""
    code = code_hash(WORKFLOW / "workflow" / "scripts" / f"{script}.py", *modules)
    return json.dumps({"code": code, "settings": settings}, sort_keys=True, default=_plain)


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


class Plan:
    def __init__(self, given: Mapping[str, Any]) -> None:
        try:
            self.config = Config(given)
            own_limit()
        except BlendrecError as error:
            stop(error)
        self.stages = {
            (stage.stage, stage.digest()): stage
            for model in self.config.models.values()
            for stage in model.params.stages().values()
        }

    def raw(self, key: str) -> list[str]:
        try:
            return user_files(self.config, key)
        except BlendrecError as error:
            stop(error)

    def parts(self, key: str) -> list[str]:
        """Like `raw`, with each folder's files in its place."""
        return [str(file) for path in self.raw(key) for file in files_of(Path(path))]

    def content(self, key: str) -> list[str]:
        """With the files' names, which say how to read them, and without the folders above."""
        try:
            return [
                f"{file.relative_to(path.parent)} {_content(file)}"
                for path in map(Path, self.raw(key))
                for file in files_of(path)
            ]
        except OSError as error:
            stop(error)

    @cached_property
    def verdict(self) -> Verdict | None:
        """What `queries_are_rated: auto` makes of the queries.

        It decides which jobs there are, so it cannot be a job. It is kept beside Snakemake's notes.
        """
        data = self.config.data
        if data.queries_are_rated != "auto" or data.queries is None:
            return None
        given = [self.content("data.ratings"), self.content("data.queries")]
        given += [[data.format.digest(), data.queries_format.digest(), code_hash(JUDGE)]]
        with suppress(FileNotFoundError):
            if (kept := read_json(VERDICT))["given"] == given:
                return Verdict(*kept["verdict"])
        from blendrec.data.resemblance import judge_files

        try:
            verdict = judge_files(self.raw("data.queries")[0], self.raw("data.ratings")[0], data)
            write_json({"given": given, "verdict": verdict}, VERDICT)
        except (BlendrecError, OSError) as error:
            stop(error)
        return verdict

    @property
    def queries_are_rated(self) -> bool:
        return self.verdict.rated if self.verdict else self.config.data.queries_are_rated is True

    def ranking_split(self) -> str:
        return "ranking" if self.queries_are_rated else "holdout"

    def stage_split(self, stage: StageParams, split: str) -> str:
        """If held-out pairs are in the pattern, every split has the same one as the final refit."""
        same = stage.reads_known and covers_targets(split, self.queries_are_rated)
        return "test" if same else split

    def stage_keys(self, model: str, split: str) -> dict[str, str]:
        """Where a model's stages lie under results/stages/, in the order that it names them."""
        return {
            key: f"{stage.stage}/{stage.digest()}/{self.stage_split(stage, split)}"
            for key, stage in self.config.models[model].params.stages().items()
        }

    def stage_job(self, stage: str, digest: str, split: str) -> str:
        params = self.stages[stage, digest]
        covers = params.reads_known and covers_targets(split, self.queries_are_rated)
        module = STAGES[stage].module
        return job("build_stage", module, stage=stage, params=params, covers_targets=covers)

    def check_model(self, name: str) -> None:
        try:
            self.config.models[name].params.check()
        except BlendrecError as error:
            stop(f"models.{name}: {error}")

    def model_job(self, name: str, split: str) -> str:
        family, params, grid = self.config.models[name]
        # Only the saved blend and the ranking scores load a fitted model again.
        keep = split in KEPT_SPLITS and (grid is None or name in self.config.blend.members)
        return job("fit_model", FAMILIES[family].module, family=family, params=params, keep=keep)

    def family_pattern(self, family: str) -> str:
        """A regular expression for the names of a family's models."""
        names = [name for name, model in self.config.models.items() if model.family == family]
        return "|".join(name.replace(".", r"\.").replace("+", r"\+") for name in names) or "(?!)"

    def member_settings(self) -> dict[str, dict[str, str]]:
        """Each blend member's family and, if it has one, the digest of its pattern."""
        members = {name: self.config.models[name] for name in self.config.blend.members}
        patterns = {name: model.params.stages().get("pattern") for name, model in members.items()}
        return {
            "families": {name: model.family for name, model in members.items()},
            "patterns": {name: stage.digest() for name, stage in patterns.items() if stage},
        }

    def member_patterns(self, split: str) -> list[str]:
        keys = (self.stage_keys(name, split).get("pattern") for name in self.config.blend.members)
        return sorted({key for key in keys if key})

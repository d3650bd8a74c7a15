"""The steps on a caller's tables, with a config that names no files."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from blendrec import parallel
from blendrec.config import Config
from blendrec.config import preset as read_preset
from blendrec.errors import BlendrecError
from blendrec.reading.feedback import look_at
from blendrec.reading.traits import Traits
from blendrec.runtime.progress import log
from blendrec.serving.requests import Table
from blendrec.steps.score_graph import Steps
from blendrec.steps.step import compute

type Tables = Table | Sequence[Table] | None

ARGUMENTS = {
    "ratings": "ratings",
    "queries": "rated_queries",
    "test": "test",
    "interactions": "interactions",
    "users": "users",
    "items": "items",
}


def _settings(config: Mapping[str, Any], preset: str | None, queries_are_rated: bool) -> Config:
    """Refuses what the workflow would use and a call would not."""
    if not isinstance(config, Mapping):
        raise BlendrecError(f"`config` is a dict, shaped like config.yaml, and not {config!r}.")
    settings = Config(read_preset(preset, config))
    for key in config.get("data", {}):
        if key in ARGUMENTS and getattr(settings.data, key):
            call = "compare" if key == "test" else "fit"
            raise BlendrecError(
                f"Config key `data.{key}`: blendrec.{call} takes the argument `{ARGUMENTS[key]}`."
            )
        if key == "sample" and settings.data.sample:
            raise BlendrecError("Config key `data.sample`: only the workflow writes a submission.")
        if key == "queries_are_rated" and getattr(settings.data, key) == (not queries_are_rated):
            raise BlendrecError(
                f"Config key `data.{key}`: it is true exactly if `rated_queries` is given."
            )
    return settings


def _several(given: Tables) -> list[Table]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Sequence) else list(given)


class StepsOnTables(Steps):
    def __init__(
        self,
        ratings: Table,
        config: Mapping[str, Any] | None,
        *,
        preset: str | None = None,
        interactions: Tables = None,
        rated_queries: Table | None = None,
        items: Tables = None,
        users: Tables = None,
        test: Table | None = None,
        cores: int | None = None,
    ) -> None:
        super().__init__(_settings(config or {}, preset, rated_queries is not None))
        if cores is not None and cores < 1:
            raise BlendrecError(f"`cores` is 1 or more, or None for all; it cannot be {cores}.")
        self.cores = cores or self.config.sections.threads
        self.named_models = (config or {}).get("models", {})
        self.given = {
            "data.ratings": [ratings],
            "data.queries": [] if rated_queries is None else [rated_queries],
            "data.test": [] if test is None else [test],
            "data.interactions": _several(interactions),
            "data.users": _several(users),
            "data.items": _several(items),
            "split.file": _several(self.config.split.file),
        }

    def sources(self, key: str) -> list[Table]:
        return self.given[key]

    @property
    def queries_are_rated(self) -> bool:
        return bool(self.sources("data.queries"))

    @property
    def has_test(self) -> bool:
        return bool(self.sources("data.test"))

    @cached_property
    def traits(self) -> Traits:
        data = self.config.data
        return look_at(self.sources("data.ratings")[0], data.format, data.feedback)

    def warn_of_unused(self) -> None:
        """For a call that fits only the blend."""
        for name, model in self.config.models.items():
            if (model.grid or name) in self.named_models and name not in self.config.blend.members:
                log.warning("%s is not among `blend.members`, so it is not fitted.", name)
        for entry in self.config.searches:
            log.warning("%s is fitted with its own settings. For its `search`, call `tune`.", entry)

    def compute(self, wanted: Any, models: Iterable[str] = ()) -> Any:
        """Results of these steps, once the libraries of these models are seen to be there."""
        for name in models:
            self.config.models[name].params.check()
        with parallel.threads(self.cores):
            return compute(wanted)

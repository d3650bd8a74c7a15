"""The workflow's steps in one call, in memory, for notebooks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from blendrec import parallel
from blendrec.config import Config
from blendrec.config import preset as read_preset
from blendrec.errors import BlendrecError
from blendrec.reading.feedback import look_at
from blendrec.reading.traits import Traits
from blendrec.runtime.progress import log
from blendrec.serving.recommender import Recommender
from blendrec.serving.requests import Table
from blendrec.steps.list_graph import Steps
from blendrec.steps.step import compute

ARGUMENTS = {
    "ratings": "ratings",
    "queries": "rated_queries",
    "interactions": "interactions",
    "users": "users",
    "items": "items",
}


def _settings(config: Mapping[str, Any], preset: str | None, queries_are_rated: bool) -> Config:
    """Refuses, or warns of, what the workflow would use and `fit` would not."""
    if not isinstance(config, Mapping):
        raise BlendrecError(f"`config` is a dict, shaped like config.yaml, and not {config!r}.")
    settings = Config(read_preset(preset, config))
    for key in config.get("data", {}):
        if key in ARGUMENTS and getattr(settings.data, key):
            raise BlendrecError(
                f"Config key `data.{key}`: blendrec.fit takes the argument `{ARGUMENTS[key]}`."
            )
        if key == "queries_are_rated" and getattr(settings.data, key) == (not queries_are_rated):
            raise BlendrecError(
                f"Config key `data.{key}`: it is true exactly if `rated_queries` is given."
            )
    for name, model in settings.models.items():
        if name in settings.blend.members:
            model.params.check()
        elif (model.grid or name) in config.get("models", {}):
            log.warning("%s is not among `blend.members`, so it is not fitted.", name)
    return settings


class _StepsOnTables(Steps):
    def __init__(self, config: Config, tables: Mapping[str, list[Table]]) -> None:
        super().__init__(config)
        self.given = tables

    def sources(self, key: str) -> list[Table]:
        return self.given[key]

    @property
    def queries_are_rated(self) -> bool:
        return bool(self.sources("data.queries"))

    @cached_property
    def traits(self) -> Traits:
        data = self.config.data
        return look_at(self.sources("data.ratings")[0], data.format, data.feedback)


def _several(given: Table | Sequence[Table] | None) -> list[Table]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Sequence) else list(given)


def fit(
    ratings: Table,
    config: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    interactions: Table | Sequence[Table] = (),
    rated_queries: Table | None = None,
    items: Table | Sequence[Table] | None = None,
    users: Table | Sequence[Table] | None = None,
    cores: int | None = None,
) -> Recommender:
    """Fit the blend as the workflow would, and return a `Recommender`. Nothing is written.

    Args:
        ratings: A DataFrame or a file with users, items, and perhaps ratings and times. With no
            rating, the rows are events, which may repeat and have a weight.
        config: Overrides of config.yaml, without the keys that name input files.
        preset: The name of a preset for `config` to override.
        interactions: A table of pairs without ratings, or several.
        rated_queries: Pairs that were truly rated, with only their values withheld.
        items: A table of titles and features, or several.
        users: A table of features, or several.
        cores: The number of threads; by default the `threads` key, or all cores if fewer.

    >>> model = blendrec.fit(ratings, {"blend": {"members": ["biases", "item_neighbours"]}})
    """
    settings = _settings(config or {}, preset, rated_queries is not None)
    if cores is not None and cores < 1:
        raise BlendrecError(f"`cores` is 1 or more, or None for all; it cannot be {cores}.")
    tables: dict[str, list[Table]] = {
        "data.ratings": [ratings],
        "data.queries": [] if rated_queries is None else [rated_queries],
        "data.interactions": _several(interactions),
        "data.users": _several(users),
        "data.items": _several(items),
        "split.file": [settings.split.file] if settings.split.file else [],
    }
    with parallel.threads(cores or settings.sections.threads):
        return compute(_StepsOnTables(settings, tables).save_model()["published"])

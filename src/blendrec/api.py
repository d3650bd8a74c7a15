"""The workflow's steps in one call, in memory, for notebooks."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from blendrec import parallel
from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import line_up
from blendrec.config import Config
from blendrec.config import preset as read_preset
from blendrec.data.dataset import Dataset
from blendrec.data.matching import check_file
from blendrec.data.splits import covers_targets, make_split
from blendrec.errors import BlendrecError
from blendrec.evaluation.leaderboard import HeldOut, fit_and_score
from blendrec.models.base import Context, StageParams
from blendrec.models.predictor import Predictor
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.reading.titles import read_titles
from blendrec.runtime.progress import Progress, log
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.recommender import Recommender, Table

ARGUMENTS = {
    "ratings": "ratings",
    "queries": "rated_queries",
    "interactions": "interactions",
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


def _fit_members(
    config: Config, split: str, data: Dataset, shared: dict[StageParams, Any]
) -> Ensemble:
    """`shared` keeps the stages that are the same for every split."""
    own: dict[StageParams, Any] = {}
    members, patterns, uses = {}, {}, {}
    for name in config.blend.members:
        family, params, _ = config.models[name]
        context = Context(Progress(f"{name} on {split}"))
        for key, stage in params.stages().items():
            built = shared if stage.reads_known and data.covers_targets else own
            if stage not in built:
                built[stage] = data.build(stage)
            context.stages[key] = built[stage]
            if key == "pattern":
                uses[name], patterns[stage.digest()] = stage.digest(), built[stage]
        members[name] = Predictor.fit(family, params, data.train, context)
    return Ensemble(members, patterns, uses)


def fit(
    ratings: Table,
    config: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    interactions: Table | Sequence[Table] = (),
    rated_queries: Table | None = None,
    items: Table | None = None,
    cores: int | None = None,
) -> Recommender:
    """Fit the blend on `ratings`, a DataFrame or a file, as the workflow would.

    `config` overrides config.yaml, but the input files are the arguments here.
    `rated_queries` are pairs that were truly rated, with only their values withheld.
    """
    settings = _settings(config or {}, preset, rated_queries is not None)
    if cores is not None and cores < 1:
        raise BlendrecError(f"`cores` is 1 or more, or None for all; it cannot be {cores}.")
    if isinstance(interactions, str) or not isinstance(interactions, Sequence):
        interactions = [interactions]
    formats = settings.data
    read = read_ratings(ratings, formats.format)
    log.info("%s", read.summary.brief())
    titles = None if items is None else read_titles(items, formats.items_format)

    def pairs(name: str, source: Table, options: FileOptions) -> pd.DataFrame:
        found = read_pairs(source, options, read.conventions).pairs
        check_file(name, found, read.ratings)
        return found

    more = [pairs("interactions", table, formats.interactions_format) for table in interactions]
    more = [read.unrated, *more]
    queries = listed = None
    if rated_queries is not None:
        queries = pairs("rated_queries", rated_queries, formats.queries_format)
    if settings.split.file:
        listed = pairs("split.file", settings.split.file, formats.queries_format)
    shared: dict[StageParams, Any] = {}

    def fitted(name: str) -> tuple[Dataset, Ensemble, pd.DataFrame]:
        own = settings.split.affecting(name)
        split = make_split(name, own, read.ratings, more, queries, listed)
        data = Dataset.of(split.train, split.extra, covers_targets(name, queries is not None))
        return data, _fit_members(settings, name, data, shared), split.truth

    def held_out(splits: list[str], rows: str) -> HeldOut:
        parts = []
        for data, ensemble, truth in map(fitted, splits):
            frames = {
                name: data.predictions(member, truth, ensemble.pattern_of(name))
                for name, member in ensemble.members.items()
            }
            parts.append((line_up(frames, truth), truth))
        return HeldOut.of(parts, rows)

    with parallel.threads(cores or settings.sections.threads):
        learning = held_out(settings.blend_splits(), settings.blend_rows())
        apart = settings.scoring_splits()
        scoring = held_out(apart, "holdout") if apart else None
        blend, score, _ = fit_and_score(learning, scoring, settings.blend)
        data, ensemble, _ = fitted("test")
        catalogue = Catalogue.of(data, settings.recommend.picker, titles, read.conventions)
    return Recommender(catalogue, ensemble, blend, score)

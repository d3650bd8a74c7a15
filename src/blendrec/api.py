"""The workflow's steps in one call, in memory, for notebooks."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from blendrec import parallel
from blendrec.blend.base import Members
from blendrec.blend.fitting import Blend, concatenate, line_up
from blendrec.config import Config, merged
from blendrec.config import preset as read_preset
from blendrec.dataset import Dataset
from blendrec.ensemble import Ensemble
from blendrec.leaderboard import score_blend, score_model
from blendrec.models.base import Context
from blendrec.predictor import Predictor
from blendrec.progress import Progress, log
from blendrec.reading.pairs import read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.reading.titles import read_titles
from blendrec.recommender import Catalogue, Recommender, Table
from blendrec.splits import Split, covers_targets, make_split


def _fit_members(
    config: Config, name: str, split: Split, rated: bool, stages: dict[Any, Any]
) -> tuple[Dataset, Ensemble, dict[str, float]]:
    """`stages` keeps those that several splits share."""
    data = Dataset.of(split.train, split.extra, covers_targets(name, rated))
    members, patterns, uses, seconds, own = {}, {}, {}, {}, {}  # type: ignore[var-annotated]
    for member in config.blend.members:
        family, params, _ = config.models[member]
        context = Context(Progress(f"{member} on {name}"))
        for key, stage in params.stages().items():
            built = stages if stage.reads_known and data.covers_targets else own
            if stage not in built:
                built[stage] = data.build(stage)
            context.stages[key] = built[stage]
            if key == "pattern":
                uses[member], patterns[stage.digest()] = stage.digest(), built[stage]
        started = time.perf_counter()
        members[member] = Predictor.fit(family, params, data.train, context)
        seconds[member] = time.perf_counter() - started
    return data, Ensemble(members, patterns, uses), seconds


def fit(
    ratings: Table,
    config: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    interactions: Sequence[Table] = (),
    rated_queries: Table | None = None,
    items: Table | None = None,
    cores: int | None = None,
) -> Recommender:
    """Fit the blend on `ratings`, a DataFrame or a file, as the workflow would.

    `config` overrides config.yaml, whose files are not read: they are the arguments here.
    `rated_queries` are pairs that were truly rated, with only their values withheld.
    """
    settings = Config(merged(read_preset(preset), config or {}))
    formats = settings.data
    for name in settings.blend.members:
        settings.models[name].params.check()
    read = read_ratings(ratings, formats.format)
    log.info("%s", read.summary.brief())
    titles = None if items is None else read_titles(items, formats.items_format)
    more = [read.unrated, *(read_pairs(x, formats.interactions_format).pairs for x in interactions)]
    queries, listed = (
        None if source is None else read_pairs(source, formats.queries_format).pairs
        for source in (rated_queries, settings.split.file)
    )

    parts: list[Members] = []
    truths, scores, stages = [], [], {}  # type: ignore[var-annotated]
    with parallel.threads(cores):
        for name in [*settings.blend_splits(), "test"]:
            own = settings.split.affecting(name)
            split = make_split(name, own, read.ratings, more, queries, listed)
            data, ensemble, seconds = _fit_members(
                settings, name, split, queries is not None, stages
            )
            if name == "test":
                break
            keys = split.truth[["user", "item"]]
            described = ensemble.describe(*data.indices(keys))
            frames = {member: keys.assign(**columns) for member, columns in described.items()}
            parts.append(line_up(frames, keys))
            truths.append(split.truth)
            for member, frame in frames.items():
                row = score_model(member, frame, split.truth)
                scores.append(row | {"rows": name, "seconds": seconds[member]})

        members, truth = concatenate(parts), pd.concat(truths, ignore_index=True)
        scores.append(score_blend(members, truth, settings.blend)[0])
        blend = Blend.fit(members, truth["rating"].to_numpy(), settings.blend)
        catalogue = Catalogue.of(data, settings.recommend.picker, titles)
    return Recommender(catalogue, ensemble, blend, scores)

"""Searching for a model's or a ranker's settings on inner splits, and writing what was found."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.scoring import Judges, scores_alone
from blendrec.blend.lists.top import Lister
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.errors import BlendrecError
from blendrec.evaluation.metrics import rmse
from blendrec.evaluation.relevant import Relevant
from blendrec.models import FAMILIES
from blendrec.rankers import RANKERS
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.likes import like_threshold
from blendrec.runtime.progress import log
from blendrec.settings import merged, validate
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import item_features
from blendrec.steps.fitting import fit_model
from blendrec.steps.step import Json, Outputs, PairTable
from blendrec.tuning.space import Budget, Space
lazy from blendrec.tuning.search import Trial, search, values_at

Loss = Callable[[Json], float]
"""Of a family's settings. Lower is better."""


def _outputs(
    entry: str, family: str, space: Space, trials: Sequence[Trial], measure: str, rows: str
) -> Outputs:
    losses = pd.Series([own["loss"] for own in trials], dtype=float)
    if losses.isna().all():
        raise BlendrecError(f"Every trial of `{entry}` failed. The first: {trials[0]['problem']}")
    values = [values_at(space, own["point"]) for own in trials]
    scores = {"trial": losses.index + 1, measure: losses.abs()}
    notes = {"rows": rows, "problem": [own["problem"] for own in trials]}
    tried = pd.DataFrame(values).apply(_one_type)
    table = pd.concat([pd.DataFrame(scores), tried, pd.DataFrame(notes)], axis="columns")
    section, _, name = entry.partition(".")
    best = {"family": family} | space.settings(values[losses.idxmin()])
    return {"trials": table, "best": {section: {name: best}}}


def _one_type(column: pd.Series) -> pd.Series:
    """Choices such as 30 and `all` become text."""
    return column.map(str) if column.dtype == object else column


def model_loss(
    family: str,
    train: pd.DataFrame,
    extra: PairTable,
    truth: pd.DataFrame,
    tables: Mapping[str, Attributes],
    includes_queries: bool,
) -> Loss:
    """The RMSE. A trial uses the stages of the one before, if their settings are the same."""
    data = Dataset.of(train, extra, includes_queries, tables)
    kind, target = FAMILIES[family].load().Params, truth.drop(columns="rating")
    built: dict[str, BuiltStage] = {}

    def loss(settings: Json) -> float:
        nonlocal built
        params = validate(kind, settings, family)
        wanted = params.stages_for(bool(tables))
        built = {x.key(): built.get(x.key()) or BuiltStage.build(x, data) for x in wanted.values()}
        fitted = fit_model(
            label=family,
            family=family,
            params=params,
            keep=False,
            held_out=False,
            train=train,
            extra=extra,
            stages={name: built[own.key()] for name, own in wanted.items()},
            tables=tables if any(own.reads_tables for own in wanted.values()) else {},
            target=target,
        )
        return rmse(fitted["predictions"]["prediction"].to_numpy() - truth["rating"].to_numpy())

    return loss


def ranker_loss(
    family: str,
    trains: Sequence[pd.DataFrame],
    histories: Sequence[Histories],
    held_out: Sequence[Relevant],
    features: Sequence[BuiltStage],
    repeats: bool,
    like: float | None,
    n: int,
) -> Loss:
    """Minus the nDCG, over the known users of all these splits."""
    kind, splits = RANKERS[family].load().Params, []
    for at, (train, own) in enumerate(zip(trains, histories, strict=True)):
        described = item_features(features[at] if features else None)
        liked = like_threshold(train["rating"].to_numpy("f4"), like) if "rating" in train else None
        lister = Lister(own, Panel.of({}, own, described, repeats), ListBlend.of_one(), liked)
        splits.append((lister, described, Judges.of(lister, held_out[at])))
    if not any(len(judges.known) for *_, judges in splits):
        raise BlendrecError("No known user has an item to find in the inner splits of the lists.")

    def loss(settings: Json) -> float:
        params, by_user = validate(kind, settings, family), []
        for lister, described, judges in splits:
            ranker = FittedRanker.fit(family, family, params, lister.histories, described)
            by_user.append(scores_alone(lister, {family: ranker}, judges, n)[1])
        return -float(np.concatenate(by_user).mean())

    return loss


def search_model(
    entry: str,
    family: str,
    space: Space,
    seed: int,
    budget: Budget,
    train: pd.DataFrame,
    extra: PairTable,
    truth: pd.DataFrame,
    tables: Mapping[str, Attributes],
    includes_queries: bool,
    journal: Path | None = None,
) -> Outputs:
    loss = model_loss(family, train, extra, truth, tables, includes_queries)
    trials = search(entry, loss, space, budget, seed, journal)
    return _outputs(entry, family, space, trials, "rmse", "inside the holdout's training rows")


def search_ranker(
    entry: str,
    family: str,
    space: Space,
    seed: int,
    budget: Budget,
    trains: Sequence[pd.DataFrame],
    histories: Sequence[Histories],
    held_out: Sequence[Relevant],
    features: Sequence[BuiltStage],
    repeats: bool,
    like: float | None,
    n: int,
    journal: Path | None = None,
) -> Outputs:
    loss = ranker_loss(family, trains, histories, held_out, features, repeats, like, n)
    trials = search(entry, loss, space, budget, seed, journal)
    return _outputs(entry, family, space, trials, "ndcg", "inside the lists' training rows")


def gather(found: Sequence[Json]) -> Outputs:
    text = yaml.safe_dump(reduce(merged, found), sort_keys=False, default_flow_style=None)
    log.info("The best settings. They are used once you paste them into your config:\n%s", text)
    return {"config": text}

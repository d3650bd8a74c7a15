"""All that a recommender holds, and how fits become that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import pandas as pd

from blendrec.arrays import Floats
from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.top import Lister, Predict
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
from blendrec.models.predictor import Predictor
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.likes import like_threshold
from blendrec.rankers.similar.table import SimilarItems
from blendrec.ratings import Pairs
from blendrec.reading.conventions import Conventions
from blendrec.serving.catalogue import Catalogue, titles_of
from blendrec.serving.labels import labels_of
from blendrec.serving.ready import ReadyLists
from blendrec.serving.rows.training import Recipe, Training
from blendrec.serving.rows.waiting import Waiting
from blendrec.stages.base import BuiltStage


class Material(NamedTuple):
    """What was read."""

    train: pd.DataFrame
    extra: pd.DataFrame
    tables: Mapping[str, Attributes]
    titles: pd.DataFrame | None
    conventions: Conventions


class Fits(NamedTuple):
    """What was fitted on all of it."""

    members: Mapping[str, Predictor]
    stages: Mapping[str, BuiltStage]
    rankers: Mapping[str, FittedRanker]
    histories: Histories
    item_features: Rows | None


class Blends(NamedTuple):
    """What was learnt on held-out rows."""

    of_ratings: Blend | None
    of_lists: ListBlend
    score: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend | None  # Of ratings. Events have none, and an empty ensemble.
    # The blend's row of the leaderboard, with its members' under `members`; or else `lists` alone.
    score: dict[str, Any]
    lister: Lister
    similar_items: SimilarItems
    training: Training | None = None  # Format 1 has none, and nor has a folded-in user's model.
    waiting: Waiting = field(default_factory=Waiting)
    ready: ReadyLists | None = None

    @classmethod
    def of(cls, read: Material, recipe: Recipe, fits: Fits, blends: Blends, repeats: bool) -> Self:
        data, blend = Dataset.of(read.train, read.extra, tables=read.tables), blends.of_ratings
        users, items = data.listed["user"], data.listed["item"]
        titles = titles_of(items, read.titles)
        labels = labels_of(read.tables["item"], items) if "item" in read.tables else {}
        liked = like_threshold(data.train.values, recipe.like) if blend else None
        ratings = data.train.by_user if blend else None
        panel = Panel.of(fits.rankers, fits.histories, fits.item_features, repeats)
        return cls(
            catalogue=Catalogue(users, items, titles, read.conventions, labels=labels),
            ensemble=Ensemble.of(fits.members, fits.stages),
            blend=blend,
            score=blends.score,
            lister=Lister(fits.histories, panel, blends.of_lists, liked),
            similar_items=SimilarItems.fit(data.listed_known, ratings, fits.item_features),
            training=Training.of(read.train, data, recipe),
        )

    def with_ready_lists(self) -> Self:
        return self if self.ready else replace(self, ready=ReadyLists.of(self.lister, self.rater))

    def predict_indices(self, pairs: Pairs) -> Mapping[str, Floats]:
        """From the fitted members alone: waiting rows do not count."""
        if self.blend is None:
            raise BlendrecError(
                "This model was fitted on events, so it has no ratings to predict. Use `recommend`."
            )
        return self.ensemble.blended(self.blend, pairs)

    @property
    def rater(self) -> Predict | None:
        return self.predict_indices if self.blend else None

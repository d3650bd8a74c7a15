"""The saved blend: predictions and lists by users' own ids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.blend.lists.top import Lister, Predict
from blendrec.data.histories import Histories
from blendrec.data.ids import Ids
from blendrec.errors import BlendrecError
from blendrec.evaluation.leaderboard import leaderboard
from blendrec.models.predictor import in_blocks
from blendrec.rankers.settings import Order
from blendrec.rankers.similar.table import SimilarItems
from blendrec.ratings import Pairs, Ratings
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.serving import requests
from blendrec.serving.answers import Wish, list_tables, similar_table
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.filters import Items, caps_of, passing_items
from blendrec.serving.requests import History, Id, Table
from blendrec.serving.saved.folder import read_tree, write_tree
from blendrec.serving.saved.schema import schema_keys
from blendrec.storage import store
from blendrec.storage.files import PathLike

NEW_USER = "new"


@dataclass(frozen=True, eq=False)
class Recommender:
    """Made by `blendrec.fit` or `blendrec.load`. Ids are text; 12 and "12" are the same id."""

    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend | None  # Of ratings. Events have none, and an empty ensemble.
    # The blend's row of the leaderboard, with its members' under `members`; or else `lists` alone.
    score: dict[str, Any]
    lister: Lister
    similar_items: SimilarItems

    def __repr__(self) -> str:
        users, items = len(self.catalogue.users), len(self.catalogue.items)
        members = self.blend.members if self.blend else self.lister.panel.rankers
        return f"<Recommender: {users:,} users, {items:,} items, {' + '.join(members)}>"

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The members' and the blend's held-out scores, a row each, best first.

        For events they are those of the lists, as in ranking.csv.
        """
        if self.blend is None:
            return pd.DataFrame(self.score["lists"]).dropna(axis="columns", how="all")
        members = self.ensemble.members
        rows = [row | {"family": members[row["model"]].family} for row in self.score["members"]]
        return leaderboard([*rows, self.score]).dropna(axis="columns", how="all")

    def predict_indices(self, pairs: Pairs) -> Mapping[str, Floats]:
        if self.blend is None:
            raise BlendrecError(
                "This model was fitted on events, so it has no ratings to predict. Use `recommend`."
            )
        return self.blend.predict(self.ensemble.predict(pairs))

    @property
    def rater(self) -> Predict | None:
        return self.predict_indices if self.blend else None

    def predict(self, pairs: Table) -> pd.DataFrame:
        """Predict ratings: `user`, `item`, `prediction`, `std` and `known`, in the order given.

        Args:
            pairs: A DataFrame or a file with users, items and perhaps times; no time means now.
                An id with no rating is predicted from its features, or else by the biases.

        >>> model.predict(pd.DataFrame({"user": [1, 1], "item": [10, 9999]}))["known"].tolist()
        [True, False]
        """
        keys, indices = requests.read_request(self.catalogue, pairs)
        with parallel.threads():
            return keys.assign(**in_blocks(self.predict_indices, indices))

    def recommend(
        self,
        users: Id | Iterable[Id] | None = None,
        n: int = 10,
        order: Order = "chance",
        *,
        only: Items | None = None,
        exclude: Items | None = None,
        where: Mapping[str, Any] | None = None,
        cap: Mapping[str, int] | None = None,
        reasons: int = 0,
    ) -> pd.DataFrame:
        """List unseen items: `user`, `rank`, `item`, `score`, and with ratings `prediction`.

        Args:
            users: One id, several, or None for all. An unknown user gets popular items.
            n: The length of each list.
            order: By the `chance` of picking an item and liking it, or by its predicted `rating`.
            only: The items that may be listed: ids, a DataFrame or a `Path`.
            exclude: Those that may not.
            where: By a column of the items' table, a value, a list of values or "LOW..HIGH".
            cap: By such a column, the most items in a list that share one of its values.
            reasons: How many of the user's items to give for each, in `reason` and `reason_items`.

        >>> model.recommend([1, 2], n=2, exclude=[10, 20])["rank"].tolist()
        [1, 2, 1, 2]
        """
        ids = None if users is None else requests.one_or_many(users)
        passing = passing_items(self.catalogue, only, exclude, where)
        wish = Wish(n, order, passing, caps_of(self.catalogue, cap), reasons)
        with parallel.threads():
            blocks = [*list_tables(self.catalogue, self.lister, self.rater, ids, wish)]
        return pd.concat(blocks, ignore_index=True) if len(blocks) > 1 else blocks[0]

    def similar(
        self,
        items: Id | Iterable[Id] | None = None,
        n: int = 10,
        *,
        together: bool = False,
        only: Items | None = None,
        exclude: Items | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """List similar items: `item`, `rank`, `similar_item`, `score` and the users they share.

        Args:
            items: One id, several, or None for all.
            n: The most similar items to list for each.
            together: Whether to give one list, of what goes with all of them as a basket.
            only: As for `recommend`, and so are `exclude` and `where`.

        >>> len(model.similar(10, n=3))
        3
        """
        ids = None if items is None else requests.one_or_many(items)
        passing = passing_items(self.catalogue, only, exclude, where)
        with parallel.threads():
            return similar_table(self.catalogue, self.similar_items, ids, n, passing, together)

    def fold_in(
        self, ratings: History, user: Id = NEW_USER, *, options: FileOptions = DEFAULTS
    ) -> Self:
        """Make a recommender for one new user, with no retraining. This one is unchanged.

        Args:
            ratings: A dict or Series from item to rating, or a table of both. NaN means seen.
                For a model of events: a list of items, a dict of their weights, or a table.
            user: Their id, which is not that of a fitted user.
            options: How to read a file, where the model's own ratings do not settle it.

        >>> model.fold_in({10: 5, 20: 1}).recommend(n=1)["user"].tolist()
        ['new']
        """
        name, catalogue = requests.spelled(user), self.catalogue
        (index,) = catalogue.users.indices(pd.Series([name]))
        is_fitted = not catalogue.folded_in and self.lister.histories.events.counts[index] > 0
        if name != NEW_USER and is_fitted:
            raise BlendrecError(
                f"The model was fitted on the user {name!r}, and folding in cannot add to their "
                "history. Ask for them by id, fit again with their new ratings, or give another "
                "`user`."
            )
        if self.blend is None:
            ensemble, events = self.ensemble, requests.read_new_events(catalogue, ratings, options)
        else:
            ensemble, events = self._with_ratings(ratings, index, options)
        shape, is_timed = (1, events.n_items), self.lister.histories.is_timed
        times = events.times if is_timed else None
        history = Histories.of(events.users, events.items, shape, times, events.weights)
        lister = replace(self.lister, histories=replace(history, is_timed=is_timed))
        catalogue = replace(catalogue, users=Ids.of([name]), folded_in=True)
        return replace(self, catalogue=catalogue, ensemble=ensemble, lister=lister)

    def _with_ratings(
        self, ratings: History, index: int, options: FileOptions
    ) -> tuple[Ensemble, Ratings]:
        """The ensemble for a new user with this listed index, and all their items."""
        _, n_items = self.ensemble.sizes
        listed = requests.read_new_user(self.catalogue, ratings, options, rated_items=n_items - 1)
        rated = listed.take(~np.isnan(listed.values) & (listed.items < n_items - 1))
        history = replace(rated, n_items=n_items, listed_users=np.full(len(rated), index))
        best_first = [row["model"] for row in sorted(self.score["members"], key=itemgetter("rmse"))]
        with parallel.threads(1):
            return self.ensemble.fold_in(history, best_first), listed

    def save(self, folder: PathLike) -> None:
        """Write a self-contained `folder`. It may replace a saved model, but nothing else.

        >>> model.save("my_model")
        """
        write_tree(store.to_tree(self, schema_keys), folder)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Open a `folder` that `save` or a run wrote, with this release or an earlier one.

        >>> model = blendrec.load("results/model")
        """
        return store.from_tree(cls, read_tree(folder), schema_keys)

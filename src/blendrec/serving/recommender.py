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
from blendrec.data.ids import Ids
from blendrec.errors import BlendrecError
from blendrec.evaluation.leaderboard import leaderboard
from blendrec.models.predictor import in_blocks
from blendrec.rankers.settings import Order
from blendrec.rankers.similar import SimilarItems
from blendrec.rankers.top import Ranker
from blendrec.ratings import Pairs
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.serving import requests
from blendrec.serving.answers import list_tables, similar_table
from blendrec.serving.catalogue import Catalogue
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
    blend: Blend
    score: dict[str, Any]  # The blend's row of the leaderboard, with its members' under `members`.
    ranker: Ranker
    similar_items: SimilarItems

    def __repr__(self) -> str:
        users, items = len(self.catalogue.users), len(self.catalogue.items)
        return f"<Recommender: {users:,} users, {items:,} items, {' + '.join(self.blend.members)}>"

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The members' and the blend's held-out scores, a row each, best first."""
        members = self.ensemble.members
        rows = [row | {"family": members[row["model"]].family} for row in self.score["members"]]
        return leaderboard([*rows, self.score]).dropna(axis="columns", how="all")

    def predict_indices(self, pairs: Pairs) -> Mapping[str, Floats]:
        return self.blend.predict(self.ensemble.predict(pairs))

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
        self, users: Id | Iterable[Id] | None = None, n: int = 10, order: Order = "chance"
    ) -> pd.DataFrame:
        """List unseen items: `user`, `rank`, `item`, `score`, `prediction` and more.

        Args:
            users: One id, several, or None for all. An unknown user gets popular items.
            n: The length of each list.
            order: By the `chance` of picking an item and liking it, or by its predicted `rating`.

        >>> model.recommend([1, 2], n=2)["rank"].tolist()
        [1, 2, 1, 2]
        """
        ids = None if users is None else requests.one_or_many(users)
        with parallel.threads():
            blocks = [
                *list_tables(self.catalogue, self.ranker, self.predict_indices, ids, n, order)
            ]
        return pd.concat(blocks, ignore_index=True) if len(blocks) > 1 else blocks[0]

    def similar(self, items: Id | Iterable[Id] | None = None, n: int = 10) -> pd.DataFrame:
        """List similar items: `item`, `rank`, `similar_item`, `score` and the users they share.

        Args:
            items: One id, several, or None for all.
            n: The most similar items to list for each.

        >>> len(model.similar(10, n=3))
        3
        """
        ids = None if items is None else requests.one_or_many(items)
        with parallel.threads():
            return similar_table(self.catalogue, self.similar_items, ids, n)

    def fold_in(
        self, ratings: History, user: Id = NEW_USER, *, options: FileOptions = DEFAULTS
    ) -> Self:
        """Make a recommender for one new user, with no retraining. This one is unchanged.

        Args:
            ratings: A dict or Series from item to rating, or a table of both. NaN means seen.
            user: Their id, which is not that of a fitted user.
            options: How to read a file, where the model's own ratings do not settle it.

        >>> model.fold_in({10: 5, 20: 1}).recommend(n=1)["user"].tolist()
        ['new']
        """
        name, catalogue = requests.spelled(user), self.catalogue
        n_users, n_items = self.ensemble.sizes
        (index,) = catalogue.users.indices(pd.Series([name]))
        if name != NEW_USER and index < n_users - 1:
            raise BlendrecError(
                f"The model was fitted on the user {name!r}, and folding in cannot add to their "
                "history. Ask for them by id, fit again with their new ratings, or give another "
                "`user`."
            )
        listed = requests.read_new_user(catalogue, ratings, options, rated_items=n_items - 1)
        rated = listed.take(~np.isnan(listed.values) & (listed.items < n_items - 1))
        history = replace(rated, n_items=n_items, listed_users=np.full(len(rated), index))
        best_first = [row["model"] for row in sorted(self.score["members"], key=itemgetter("rmse"))]
        with parallel.threads(1):
            ensemble = self.ensemble.fold_in(history, best_first)
        catalogue = replace(catalogue, users=Ids.of([name]), folded_in=True)
        ranker = replace(self.ranker, seen=listed.by_user)
        return replace(self, catalogue=catalogue, ensemble=ensemble, ranker=ranker)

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

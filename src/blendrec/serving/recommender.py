"""The saved blend: predictions and lists by users' own ids."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.evaluation.leaderboard import leaderboard
from blendrec.families import Families, register
from blendrec.rankers.settings import Order
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.serving import answers, requests
from blendrec.serving.answers import Arrays, Wish
from blendrec.serving.filters import Items, caps_of, passing_items
from blendrec.serving.new_user import History, read_new_user
from blendrec.serving.pair_forms import pair_table
from blendrec.serving.parts import Parts
from blendrec.serving.person import folded_in
from blendrec.serving.requests import Id, Table
from blendrec.serving.saved.folder import read_tree, write_tree
from blendrec.serving.saved.schema import schema_keys
from blendrec.storage import store
from blendrec.storage.files import PathLike
lazy from blendrec.serving.evaluating import evaluated
lazy from blendrec.serving.update import updated

NEW_USER = "new"


class Arrived(NamedTuple):
    """What updates have brought since the last full fit."""

    rows: int  # New or changed.
    share: float  # Those rows, over the rows of that fit.
    waiting: int  # Those that no refit has taken in yet.


def _threads_for(ids: np.ndarray | None) -> AbstractContextManager[None]:
    """For one id, more threads cost more than they save."""
    return nullcontext() if ids is not None and len(ids) == 1 else parallel.threads()


@dataclass(frozen=True, eq=False, repr=False)
class Recommender(Parts):
    """Made by `blendrec.fit` or `blendrec.load`. Ids are text; 12 and "12" are the same id.

    It never changes, so any number of threads may ask it at once.
    """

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

    @property
    def arrived(self) -> Arrived:
        """How much `update` has brought since the last full fit: `rows`, `share` and `waiting`."""
        if self.training is None:
            return Arrived(0, 0.0, 0)
        rows = self.training.arrived + self.waiting.count
        return Arrived(rows, rows / self.training.count, self.waiting.count)

    def predict(self, pairs: Table | ArrayLike, items: ArrayLike | None = None) -> pd.DataFrame:
        """Predict ratings: `user`, `item`, `prediction`, `std` and `known`, in the order given.

        Args:
            pairs: A DataFrame or a file with users, items and perhaps times; no time means now.
                Or a tuple `(user, item)`, or a list or an array with a row for each pair.
                An id with no rating is predicted from its features, or else by the biases.
            items: One id or several. Then `pairs` is their user, or each one's.

        >>> model.predict([(1, 10), (1, 9999)])["known"].tolist()
        [True, False]
        """
        table = pair_table(self.catalogue.conventions, pairs, items)
        keys, indices = requests.read_request(self.catalogue, table)
        with parallel.threads():
            return keys.assign(**answers.predictions(self, keys["user"], indices))

    def evaluate(
        self, test: Table, n: int | None = 10, *, options: FileOptions = DEFAULTS
    ) -> pd.DataFrame:
        """Score every member and blend on true ratings or events. This changes nothing.

        Rating models come first, with `rmse`. Lists follow, with `ndcg`: `chance` is their blend.

        Args:
            test: Rows like those of the fit. Pairs that have a training rating are left out.
            n: The length of the lists to score, or None to score ratings alone.
            options: How to read a file, where the model's own ratings do not settle it.

        >>> test = pd.DataFrame({"user": [1, 2], "item": [9998, 9999], "rating": [5, 2]})
        >>> int(model.evaluate(test).set_index("model").loc["blend", "count"])
        2
        """
        if n is not None:
            requests.check_count("A list's length", n)
        with parallel.threads():
            return evaluated(self, test, n, options)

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
        with _threads_for(ids):
            blocks = [*map(answers.as_table, answers.list_arrays(self, ids, wish))]
        return pd.concat(blocks, ignore_index=True) if len(blocks) > 1 else blocks[0]

    def recommend_arrays(
        self,
        users: Id | Iterable[Id],
        n: int = 10,
        order: Order = "chance",
        *,
        only: Items | None = None,
        exclude: Items | None = None,
        where: Mapping[str, Any] | None = None,
        cap: Mapping[str, int] | None = None,
        reasons: int = 0,
    ) -> Arrays:
        """`recommend` for a server: a dict of NumPy arrays, made on the calling thread alone.

        `users`, `n`, `order`, `only`, `exclude`, `where`, `cap` and `reasons` are as there.

        >>> model.recommend_arrays(1, n=2)["rank"].tolist()
        [1, 2]
        """
        passing = passing_items(self.catalogue, only, exclude, where)
        wish = Wish(n, order, passing, caps_of(self.catalogue, cap), reasons)
        first, *more = answers.list_arrays(self, requests.one_or_many(users), wish)
        if not more:
            return first
        return {name: np.concatenate([own[name] for own in (first, *more)]) for name in first}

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
        with _threads_for(ids):
            return answers.as_table(answers.similar_arrays(self, ids, n, passing, together))

    def update(
        self,
        table: Table | None = None,
        *,
        items: Table | None = None,
        users: Table | None = None,
        refit: bool | None = None,
        options: FileOptions = DEFAULTS,
    ) -> Self:
        """Make a recommender that knows further ratings or events too. This one is unchanged.

        Args:
            table: Rows like those of the fit. A pair's later rating replaces its earlier one.
            items: New or changed rows for the table of items, as `users` has for that of users.
            refit: Whether to fit the members again, which takes seconds or more. If not, rows count
                at once, but only for their own user. By default a batch is refitted.
            options: How to read a file, where the model's own ratings do not settle it.

        >>> model.update(pd.DataFrame({"user": ["ann"], "item": [10], "rating": [5]})).arrived.rows
        1
        """
        tables = {side: own for side, own in [("item", items), ("user", users)] if own is not None}
        return updated(self, table, tables, refit, options)

    def fold_in(
        self,
        ratings: History,
        user: Id = NEW_USER,
        *,
        in_order: bool = False,
        options: FileOptions = DEFAULTS,
    ) -> Self:
        """Make a recommender for one new user, with no retraining. This one is unchanged.

        Args:
            ratings: A dict or Series from item to rating, or a table of both; NaN means seen. For
                a model of events, a dict of weights or a table. Or a basket: a list of items.
            user: Their id, which is not that of a known user.
            in_order: Whether they are a session, from the earliest item to the latest.
            options: How to read a file, where the model's own ratings do not settle it.

        >>> model.fold_in({10: 5, 20: 1}).recommend(n=1)["user"].tolist()
        ['new']
        """
        name, catalogue = requests.spelled(user), self.catalogue
        (index,) = catalogue.users.find([name])
        is_fitted = not catalogue.folded_in and self.lister.histories.events.counts[index] > 0
        if name != NEW_USER and (is_fitted or name in self.waiting):
            raise BlendrecError(
                f"The model was fitted on the user {name!r}, and folding in cannot add to their "
                "history. Use `update` for that, or give another `user`."
            )
        rows = read_new_user(self, ratings, options, in_order)
        with parallel.threads(1):
            return folded_in(self, name, rows)

    def save(self, folder: PathLike) -> None:
        """Write a self-contained `folder`. It may replace a saved model, but nothing else.

        >>> model.save("my_model")
        """
        with nullcontext() if self.ready else parallel.threads():
            whole = replace(self.with_ready_lists(), waiting=self.waiting.for_saving())
        write_tree(store.to_tree(whole, schema_keys), folder)

    @classmethod
    def load(cls, folder: PathLike, families: Families | None = None) -> Self:
        """Open a `folder` that `save` or a run wrote, with this release or an earlier one.

        Args:
            families: Those of your own that it holds, as in the config: it imports no others.

        >>> model = blendrec.load("results/model")
        """
        register(families or {})
        return store.from_tree(cls, read_tree(folder), schema_keys)


load = Recommender.load

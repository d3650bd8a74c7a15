"""The saved blend: predictions and lists by users' own ids."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, Self, TypeAlias, get_args

import numpy as np
import pandas as pd

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.data.ids import Ids, stack_pairs
from blendrec.data.matching import check_pairs, check_spelling
from blendrec.errors import BlendrecError
from blendrec.evaluation.leaderboard import leaderboard
from blendrec.models.predictor import in_blocks
from blendrec.rankers.settings import Order
from blendrec.rankers.top import top_lists
from blendrec.ratings import Ratings
from blendrec.reading.conventions import Conventions
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.runtime.progress import log
from blendrec.serving import saved
from blendrec.serving.catalogue import Catalogue
from blendrec.storage.files import PathLike

NEW_USER = "new"

Id: TypeAlias = str | int
Table: TypeAlias = pd.DataFrame | PathLike
History: TypeAlias = Table | pd.Series | Mapping[Any, float]


def _spelled(id_: Any) -> str:
    """An id as text. A whole number has no point, as when it is read from a table."""
    whole = isinstance(id_, float | np.floating) and float(id_).is_integer()
    return str(int(id_) if whole else id_)


def _one_or_many(ids: Id | Iterable[Id]) -> pd.Series:
    if isinstance(ids, pd.DataFrame):
        raise BlendrecError("Give one id or a column of ids, not a DataFrame.")
    many = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return pd.Series([_spelled(own) for own in many], dtype="str")


def _check_length(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise BlendrecError(f"A list's length is a whole number above 0, and n is {n!r}.")


@dataclass(frozen=True, eq=False)
class Recommender:
    """Made by `blendrec.fit` or `blendrec.load`. Ids are text; 12 and "12" are the same id."""

    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend
    score: dict[str, Any]  # The blend's row of the leaderboard, with its members' under `members`.

    def __repr__(self) -> str:
        users, items = self.catalogue.users.unknown, self.catalogue.items.unknown
        return f"<Recommender: {users:,} users, {items:,} items, {' + '.join(self.blend.members)}>"

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The members' and the blend's held-out scores."""
        members = self.ensemble.members
        rows = [row | {"family": members[row["model"]].family} for row in self.score["members"]]
        return leaderboard([*rows, self.score]).dropna(axis="columns", how="all")

    def _describe(self, users: Ints, items: Ints) -> Mapping[str, Floats]:
        return self.blend.describe(self.ensemble.describe(users, items))

    def _user_indices(self, ids: pd.Series) -> Ints:
        users = self.catalogue.users
        indices = users.indices(ids)
        if self.catalogue.picker.shared is not None and indices.any():
            raise BlendrecError(
                f"This recommender was folded in for the user {users.index[0]!r} alone, and was "
                f"asked about {ids[indices > 0].iloc[0]!r}."
            )
        return indices

    def predict(self, pairs: Table) -> pd.DataFrame:
        """`user`, `item`, `prediction`, `std` and `known`, a row per pair in the order given."""
        from blendrec.reading.pairs import read_pairs

        index = pairs.index if isinstance(pairs, pd.DataFrame) else None
        catalogue = self.catalogue
        if index is not None and index.empty:
            keys = stack_pairs([])
        else:
            keys = read_pairs(pairs, conventions=catalogue.conventions).pairs
        if index is not None:  # So that the result aligns with the caller's table.
            if len(index) != len(keys):
                raise BlendrecError(
                    f"{len(index) - len(keys):,} of the pairs are empty. Drop them."
                )
            keys.index = index
        users = self._user_indices(keys["user"])
        items = catalogue.items.indices(keys["item"])
        if catalogue.users.unknown in users or catalogue.items.unknown in items:
            check_pairs("The pairs", keys, {"user": catalogue.users, "item": catalogue.items})
        with parallel.threads():
            columns = in_blocks(self._describe, users, items)
        return keys[["user", "item"]].astype("str").assign(**columns)

    def lists(self, ids: pd.Series | None, n: int, order: Order) -> Iterator[pd.DataFrame]:
        """`recommend` in blocks, on the caller's threads."""
        _check_length(n)
        if order not in get_args(Order):
            raise BlendrecError(f"The order must be chance or rating, not {order!r}.")
        users, picker = self.catalogue.users, self.catalogue.picker
        indices = np.arange(users.unknown) if ids is None else self._user_indices(ids)
        if ids is not None and users.unknown in indices:
            check_spelling("The request", "user", ids[indices == users.unknown], users)
        for block in top_lists(picker, self._describe, indices, n, order):
            names = (users.index if ids is None else ids.array).take(block.pop("row"))
            named = self.catalogue.name_items(block.pop("item"), "item", "title")
            front = {"user": names, "rank": block.pop("rank"), "item": named.pop("item")}
            known = picker.seen.counts[block.pop("user")] > 0
            yield pd.DataFrame(front | block | {"known": known} | named, copy=False)

    def recommend(
        self, users: Id | Iterable[Id] | None = None, n: int = 10, order: Order = "chance"
    ) -> pd.DataFrame:
        """The top `n` unseen items of these users, or of all. An unknown user gets popular ones."""
        with parallel.threads():
            blocks = list(self.lists(None if users is None else _one_or_many(users), n, order))
        return pd.concat(blocks, ignore_index=True) if len(blocks) > 1 else blocks[0]

    def alike(self, ids: pd.Series | None, n: int) -> pd.DataFrame:
        """`similar`, on the caller's threads."""
        _check_length(n)
        items = self.catalogue.items
        indices = np.arange(items.unknown) if ids is None else items.indices(ids)
        if ids is not None and (indices == items.unknown).any():
            stranger = ids[indices == items.unknown].iloc[0]
            raise BlendrecError(f"There is no item {stranger!r}. Ids look like {items.index[0]!r}.")
        found = self.catalogue.picker.alike(indices, n)
        rows, slots = at = np.nonzero(found.items >= 0)
        own = self.catalogue.name_items(indices[rows], "item", "title")
        other = self.catalogue.name_items(found.items[at], "similar_item", "similar_title")
        front = {
            "item": own.pop("item"),
            "rank": slots + 1,
            "similar_item": other.pop("similar_item"),
        }
        figures = {"score": found.scores[at], "support": found.support[at]}
        return pd.DataFrame(front | figures | own | other)

    def similar(self, items: Id | Iterable[Id] | None = None, n: int = 10) -> pd.DataFrame:
        """The `n` items most like each of these, or of all, with the users that they share."""
        with parallel.threads():
            return self.alike(None if items is None else _one_or_many(items), n)

    def fold_in(
        self, ratings: History, user: Id = NEW_USER, *, options: FileOptions = DEFAULTS
    ) -> Self:
        """A recommender for one new `user`, from their items and ratings, with no retraining."""
        name, picker = _spelled(user), self.catalogue.picker
        if name != NEW_USER and picker.shared is None and name in self.catalogue.users.index:
            raise BlendrecError(
                f"The model was fitted on the user {name!r}, and folding in cannot add to their "
                "history. Ask for them by id, fit again with their new ratings, or give another "
                "`user`."
            )
        listed = self._history(ratings, options)
        history = listed.take(~np.isnan(listed.values))
        seen = replace(listed, values=np.ones_like(listed.values)).by_user
        picker = replace(picker, seen=seen, shared=picker.everyone)
        catalogue = replace(self.catalogue, users=Ids.of([name]), picker=picker)
        best_first = [row["model"] for row in sorted(self.score["members"], key=itemgetter("rmse"))]
        with parallel.threads(1):
            ensemble = self.ensemble.fold_in(history, best_first)
        return replace(self, catalogue=catalogue, ensemble=ensemble)

    def _history(self, ratings: History, options: FileOptions) -> Ratings:
        """The user's known items. One that they have seen but not rated has the value NaN."""
        from blendrec.reading.history import read_history

        if isinstance(ratings, Mapping | pd.Series):
            given = [value for _, value in ratings.items()]
            ratings = pd.DataFrame({"item": _one_or_many(ratings.keys()), "rating": given})
        table, known = read_history(ratings, options, self.conventions), self.catalogue.items
        items, values = known.indices(table["item"]), table["rating"].to_numpy(np.float32)
        usable, rated = items != known.unknown, ~np.isnan(values)
        if not (usable & rated).any():
            raise BlendrecError(
                f"None of the rated items is known: they look like {table['item'][rated].iloc[0]!r}"
                f", and the model's look like {known.index[0]!r}."
            )
        if not usable.all():
            check_spelling("The ratings to fold in", "item", table["item"][~usable], known)
            log.warning("Left out %d rated items that the model does not know.", (~usable).sum())
        return Ratings(np.zeros(usable.sum(), "i4"), items[usable], values[usable], 1, len(known))

    @property
    def conventions(self) -> Conventions:
        """How the ratings were read, with the scale that the members were fitted on."""
        support = next(iter(self.ensemble.members.values())).support
        scale = {"lowest": support.low, "highest": support.high}
        return self.catalogue.conventions.model_copy(update=scale)

    def save(self, folder: PathLike) -> None:
        """Write a self-contained folder. It may replace a saved model, but nothing else."""
        saved.write(saved.Parts(self.catalogue, self.ensemble, self.blend, self.score), folder)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Open a folder that `save` or a run wrote."""
        return cls(*saved.read(folder))

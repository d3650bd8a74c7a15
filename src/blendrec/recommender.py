"""The saved blend: predictions and lists by users' own ids."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from blendrec import parallel, store
from blendrec.arrays import Floats, Ints
from blendrec.blend.fitting import Blend
from blendrec.dataset import Dataset
from blendrec.ensemble import Ensemble
from blendrec.errors import BlendrecError
from blendrec.files import PathLike, atomic, read_json, write_json
from blendrec.ids import Ids, Texts
from blendrec.predictor import in_blocks
from blendrec.progress import log
from blendrec.ranking.picker import Picker
from blendrec.ranking.settings import Order, PickerSettings
from blendrec.ranking.top import top_lists
from blendrec.ratings import Ratings

FORMAT = 1
MANIFEST = "model.json"
NEW_USER = "new"

Id = str | int
Table = pd.DataFrame | PathLike


@dataclass(frozen=True)
class Catalogue:
    users: Ids
    items: Ids
    titles: Texts | None
    picker: Picker

    @classmethod
    def of(cls, data: Dataset, settings: PickerSettings, titles: pd.DataFrame | None) -> Self:
        names = None
        if titles is not None:
            found = titles.drop_duplicates("item", keep="last").set_index("item")["title"]
            found.index = found.index.astype(str)
            names = found.reindex(data.items.index)
            if names.isna().all():
                raise BlendrecError(
                    f"No item has a title: the ids do not match. The ratings have "
                    f"{data.items.index[0]!r}, and the items file has {found.index[0]!r}."
                )
        texts = None if names is None else Texts.of(names.astype(object).fillna("").tolist())
        return cls(data.users, data.items, texts, Picker.fit(settings, data.known, data.train))

    def name_items(self, indices: Ints, column: str, title: str) -> dict[str, Any]:
        titles = {title: self.titles.index[indices]} if self.titles else {}
        return {column: self.items.index[indices]} | titles


def _one_or_many(ids: Id | Iterable[Id]) -> pd.Series:
    many = isinstance(ids, Iterable) and not isinstance(ids, str)
    return pd.Series([str(id_) for id_ in (ids if many else [ids])], dtype="str")  # type: ignore[union-attr]


def _check_length(n: int) -> None:
    if n < 1:
        raise BlendrecError(f"A list needs at least one item, and n is {n}.")


@dataclass(frozen=True)
class Recommender:
    """Made by `blendrec.fit` or `blendrec.load`. Ids are text; 12 and "12" are the same id."""

    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend
    scores: list[dict[str, Any]]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The members' and the blend's held-out scores."""
        return pd.DataFrame(self.scores)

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

        keys = read_pairs(pairs).pairs
        users = self._user_indices(keys["user"])
        with parallel.threads():
            columns = in_blocks(self._describe, users, self.catalogue.items.indices(keys["item"]))
        return keys[["user", "item"]].astype("str").assign(**columns)

    def lists(self, ids: pd.Series | None, n: int, order: Order) -> Iterator[pd.DataFrame]:
        """`recommend` in blocks, on the caller's threads."""
        _check_length(n)
        if order not in get_args(Order):
            raise BlendrecError(f"The order must be chance or rating, not {order!r}.")
        users, picker = self.catalogue.users, self.catalogue.picker
        indices = np.arange(users.unknown) if ids is None else self._user_indices(ids)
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

    def fold_in(self, ratings: Table | Mapping[Id, float], user: Id = NEW_USER) -> Self:
        """A recommender for one new `user`, from their items and ratings, with no retraining."""
        history = self._history(ratings)
        picker = self.catalogue.picker
        picker = replace(picker, seen=history.by_user, shared=picker.everyone)
        catalogue = replace(self.catalogue, users=Ids.of([str(user)]), picker=picker)
        with parallel.threads(1):
            return replace(self, catalogue=catalogue, ensemble=self.ensemble.fold_in(history))

    def _history(self, ratings: Table | Mapping[Id, float]) -> Ratings:
        from blendrec.reading.history import read_history

        if isinstance(ratings, Mapping):
            ratings = pd.DataFrame({"item": map(str, ratings), "rating": ratings.values()})
        table, known = read_history(ratings), self.catalogue.items
        items, values = known.indices(table["item"]), table["rating"].to_numpy(np.float32)
        usable = items != known.unknown
        if not usable.any():
            raise BlendrecError(
                f"None of the rated items is known: they look like {table['item'].iloc[0]!r}, and "
                f"the model's look like {known.index[0]!r}."
            )
        if not usable.all():
            log.warning("Left out %d rated items that the model does not know.", (~usable).sum())
        support = next(iter(self.ensemble.members.values())).support
        slack = (support.high - support.low) / 4
        if len(outside := values[(values < support.low - slack) | (values > support.high + slack)]):
            raise BlendrecError(
                f"The rating {outside[0]:g} is far outside the model's scale, "
                f"{support.low:g} to {support.high:g}."
            )
        return Ratings(np.zeros(usable.sum(), "i4"), items[usable], values[usable], 1, len(known))

    def save(self, folder: PathLike) -> None:
        """Write a self-contained folder. It may replace a saved model, but nothing else."""
        path = Path(folder)
        occupied = path.is_file() or (path.is_dir() and any(path.iterdir()))
        if occupied and not (path / MANIFEST).is_file():
            raise BlendrecError(f"{path} exists and is not a saved model. Choose another name.")
        with atomic(path) as partial:
            store.save(self.catalogue, partial / "catalogue")
            self.blend.save(partial / "blend")
            self.ensemble.save(partial)
            write_json({"format": FORMAT, "scores": self.scores}, partial / MANIFEST)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        path = Path(folder)
        if not (path / MANIFEST).is_file():
            raise BlendrecError(f"{path} is not a saved model, such as results/model.")
        try:
            facts = read_json(path / MANIFEST)
            if facts["format"] != FORMAT:
                raise BlendrecError(
                    f"{path} has format {facts['format']}, and this blendrec reads format "
                    f"{FORMAT}. Upgrade blendrec."
                )
            catalogue = store.load(Catalogue, path / "catalogue")
            return cls(catalogue, Ensemble.load(path), Blend.load(path / "blend"), facts["scores"])
        except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
            raise BlendrecError(f"The saved model {path} is damaged: {error}") from error

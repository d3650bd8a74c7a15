"""One split's training data, indexed: all that its models and stages may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.data.attributes import Attributes
from blendrec.data.histories import Histories
from blendrec.data.ids import Ids, pair_keys
from blendrec.errors import BlendrecError
from blendrec.ratings import FEATURE, KnownPairs, Pairs, Ratings

LARGEST_RATING = 1e15  # Models work in float32, where sums of squares must stay finite.
NARROWEST_RANGE = 1e-5  # As a share of the ratings' size: about a hundred float32 steps.


def _check_scale(low: float, high: float) -> None:
    size = max(-low, high)
    if size > LARGEST_RATING or 0 < high - low < size * NARROWEST_RANGE:
        raise BlendrecError(
            f"The ratings run from {low:.12g} to {high:.12g}, which single precision cannot model. "
            "Check the rating column, or shift and rescale it."
        )


def _column(values: pd.Series) -> Floats | pd.Categorical:
    return values.to_numpy() if values.dtype == np.float64 else pd.Categorical(values)


def index_pairs(table: pd.DataFrame, users: Ids, items: Ids) -> Pairs:
    """The one way from a table's columns to what models see of its rows, in fits and in calls."""
    further = [name for name in table.columns if str(name).startswith(FEATURE)]
    return Pairs(
        users.indices(table["user"]),
        items.indices(table["item"]),
        times=table["timestamp"].to_numpy(np.float64) if "timestamp" in table else None,
        weights=table["weight"].to_numpy(np.float32) if "weight" in table else None,
        circumstances={name.removeprefix(FEATURE): _column(table[name]) for name in further},
    )


@dataclass(frozen=True)
class Dataset:
    users: Ids
    items: Ids
    train: Ratings
    extra: Pairs  # Known to exist, without a value.
    includes_queries: bool  # Whether the pairs to predict are in `extra`.
    tables: Mapping[str, Attributes] = field(default_factory=dict)  # By side: user, item.

    @classmethod
    def of(
        cls,
        train: pd.DataFrame,
        extra: pd.DataFrame,
        includes_queries: bool = False,
        tables: Mapping[str, Attributes] | None = None,
    ) -> Self:
        """Events have no `rating` column, and each gets the value 1."""
        values = np.ones(len(train), np.float32)
        if "rating" in train:
            _check_scale(train["rating"].min(), train["rating"].max())
            values = train["rating"].to_numpy(np.float32)
        users, items = (Ids.among(train[side], extra[side]) for side in ("user", "item"))
        ratings = index_pairs(train, users, items).rated(values, users.slots, items.slots)
        return cls(
            users,
            items,
            ratings,
            index_pairs(extra, users, items),
            includes_queries,
            dict(tables or {}),
        )

    @cached_property
    def known(self) -> KnownPairs:
        """The pattern, in one fixed order, so that it depends on the set of pairs alone."""
        train, n_items = self.train, self.train.n_items
        keys = np.concatenate([pair_keys(x.users, x.items, n_items) for x in (train, self.extra)])
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        users, items = (keys // n_items).astype(np.int32), (keys % n_items).astype(np.int32)
        ones = np.ones(len(keys), np.float32)
        return KnownPairs(users, items, ones, train.n_users, n_items, self.includes_queries)

    @cached_property
    def listed(self) -> dict[str, Ids]:
        """By side, the ids of the pairs, and then those that only a table has."""
        own = {"user": self.users, "item": self.items}
        return own | {side: own[side].followed_by(table.ids) for side, table in self.tables.items()}

    @cached_property
    def listed_known(self) -> KnownPairs:
        """The pattern, with an empty row or column for each id that only a table has."""
        if not self.tables:
            return self.known
        users, items = self.listed["user"], self.listed["item"]
        return replace(self.known, n_users=users.slots, n_items=items.slots)

    @cached_property
    def only_seen(self) -> Pairs:
        """The further pairs that no training row has, each once."""
        train, n_items = self.train, self.train.n_items
        keys = np.unique(pair_keys(self.extra.users, self.extra.items, n_items))
        if len(keys):
            keys = keys[~np.isin(keys, pair_keys(train.users, train.items, n_items))]
        return Pairs(*np.divmod(keys, n_items))

    @cached_property
    def histories(self) -> Histories:
        """Every training row as an event, and each further pair as one with no time or weight."""
        train, seen = self.train, self.only_seen
        times, weights = train.times, train.weights
        if times is not None:
            times = np.append(times, np.full(len(seen), np.nan))
        if weights is not None:
            weights = np.append(weights, np.full(len(seen), np.median(weights)))
        users, items = np.append(train.users, seen.users), np.append(train.items, seen.items)
        shape = self.listed["user"].slots, self.listed["item"].slots
        return Histories.of(users, items, shape, times, weights)

    def listed_pairs(self, table: pd.DataFrame) -> Pairs:
        return index_pairs(table, self.listed["user"], self.listed["item"])

    def pairs(self, table: pd.DataFrame) -> Pairs:
        return self.listed_pairs(table).narrowed(self.users.slots, self.items.slots)

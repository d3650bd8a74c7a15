"""What a fit sees, and what a model is asked: indices instead of ids."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.runtime.cost import Shape
lazy from blendrec.kernels.sparse import Rows, group

FEATURE = "feature:"
"""What the names of a rating's further columns start with, in our tables."""


@dataclass(frozen=True)
class _PairColumns:
    """Pairs, with what is known of them besides a rating. A family reads only what it wants.

    `take` and `transposed` go by the fields' names and types, so a new field needs no change to
    them. Every array has a row per pair.
    """

    users: Ints
    items: Ints
    _: KW_ONLY
    times: Floats | None = None  # In seconds. NaN, or no times at all, means now.
    weights: Floats | None = None
    circumstances: Mapping[str, Any] = field(default_factory=dict)  # Numbers or categoricals.
    # Ids that are only in a table of features share the last of the indices above with unknown ids.
    # Here they have indices of their own, after those of the other ids.
    listed_users: Ints | None = None
    listed_items: Ints | None = None

    def __len__(self) -> int:
        return len(self.users)

    def _fields(self, of: Any) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(of)}

    def take(self, rows: Ints | Mask | slice) -> Self:
        taken: dict[str, Any] = {
            name: value[rows]
            for name, value in self._fields(self).items()
            if isinstance(value, np.ndarray)
        }
        taken["circumstances"] = {name: own[rows] for name, own in self.circumstances.items()}
        return replace(self, **taken)

    def transposed(self) -> Self:
        """With users and items swapped."""
        swapped = {}
        for name, value in self._fields(self).items():
            own, other = ("user", "item") if "user" in name else ("item", "user")
            swapped[name.replace(own, other)] = value
        return replace(self, **swapped)


@dataclass(frozen=True)
class Pairs(_PairColumns):
    """What a model is asked, in any order. `stages` has the keys of its `Params.stages`."""

    _: KW_ONLY
    stages: Mapping[str, Any] = field(default_factory=dict)
    as_now: bool = False  # To ask each pair as if its time were the present.

    def narrowed(self, n_users: int, n_items: int) -> Self:
        """From the indices of listed ids to those of a fit with this many, its unknown included."""
        users, items = np.minimum(self.users, n_users - 1), np.minimum(self.items, n_items - 1)
        return replace(
            self, users=users, items=items, listed_users=self.users, listed_items=self.items
        )

    def listed(self) -> tuple[Ints, Ints]:
        users = self.users if self.listed_users is None else self.listed_users
        return users, self.items if self.listed_items is None else self.listed_items

    @cached_property
    def _once(self) -> dict[Any, Any]:
        return {}

    def once[T](self, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, kept for the other models that score these pairs."""
        if compute not in self._once:
            self._once[compute] = compute(self)
        return self._once[compute]

    def rated(self, values: Floats, n_users: int, n_items: int) -> Ratings:
        columns = self._fields(_PairColumns)
        return Ratings(**columns, values=values, n_users=n_users, n_items=n_items)


@dataclass(frozen=True)
class Ratings(_PairColumns):
    """What a fit sees: distinct pairs with their values. Any user or item may have no rating."""

    values: Floats
    n_users: int
    n_items: int

    def pairs(self, stages: Mapping[str, Any] | None = None) -> Pairs:
        """The same rows as a question, without their values."""
        return Pairs(**self._fields(_PairColumns), stages=stages or {})

    @property
    def shape(self) -> Shape:
        return Shape(self.n_users, self.n_items, len(self))

    def user_order(self) -> tuple[Ints, Ints]:
        return group(self.users, self.n_users)

    @cached_property
    def by_user(self) -> Rows:
        """One row per user, with the ratings in the order given."""
        starts, order = self.user_order()
        return Rows(starts, self.items[order], self.values[order], self.n_items)

    @cached_property
    def by_item(self) -> Rows:
        return self.transposed().by_user

    @cached_property
    def user_counts(self) -> Ints:
        return np.bincount(self.users, minlength=self.n_users).astype(np.int32)

    @cached_property
    def item_counts(self) -> Ints:
        return np.bincount(self.items, minlength=self.n_items).astype(np.int32)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean(dtype=np.float64))

    @cached_property
    def spread(self) -> float:
        """The standard deviation, or 1 if all ratings are equal, so that it can divide."""
        return float(self.values.std(dtype=np.float64)) or 1.0

    @cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    def inner_split(self, fraction: float, seed: int) -> tuple[Self, Self]:
        """Rows to fit and rows to stop on. Stopping rules use this, never a held-out split."""
        aside = np.zeros(len(self), bool)
        count = min(max(1, round(fraction * len(self))), len(self) - 1)
        aside[np.random.default_rng(seed).choice(len(self), count, replace=False)] = True
        return self.take(~aside), self.take(aside)


@dataclass(frozen=True)
class KnownPairs(Ratings):
    """Every pair that is known to exist, with a value of 1: the pattern."""

    includes_queries: bool = False  # Whether the pairs to predict are among them.

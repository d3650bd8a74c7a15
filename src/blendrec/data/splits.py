"""Which ratings a split trains on, which it holds out, and which pairs it may know of.

A split is `holdout`, `fold0`…, `test` (every rating trains) or `ranking`: the holdout's rows, with
the held-out pairs kept out of the pattern even when the queries are in it. `inner_holdout` and
`inner_fold0`… are random splits of the holdout's training rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from blendrec.arrays import Ints, Mask
from blendrec.data.ids import Ids, numbered, pair_keys, stack_pairs
from blendrec.errors import BlendrecError
from blendrec.settings import Settings

FEWEST_HELD_OUT = 2
INNER = "inner_"


class SplitSettings(Settings):
    method: Literal["random", "user", "time", "file"] = "random"
    holdout: float = Field(0.2, gt=0, lt=1)
    seed: int = Field(42, ge=0, lt=2**32)
    folds: int = Field(5, ge=2)
    file: str | None = None

    @model_validator(mode="after")
    def _file_goes_with_its_method(self) -> Self:
        if (self.method == "file") != bool(self.file):
            raise ValueError("`method: file` and `file:` go together")
        return self

    def fold_names(self) -> list[str]:
        return [f"fold{number}" for number in range(self.folds)]

    @property
    def is_random(self) -> bool:
        """Whether held-out ratings resemble the training ones, so that a blend may learn there."""
        return self.method in ("random", "user")

    def names(self) -> list[str]:
        outer = ["holdout", *self.fold_names()]
        return ["test", "ranking", *outer, *(INNER + name for name in outer)]

    def affecting(self, split: str) -> "SplitSettings":
        """These settings with defaults for whatever cannot change `split`."""
        if split == "test":
            return SplitSettings()
        if split.startswith(INNER + "fold"):
            return self
        if not split.startswith("fold"):
            return self.model_copy(update={"folds": SplitSettings().folds})
        method = "random" if self.method == "file" else self.method
        return SplitSettings(method=method, seed=self.seed, folds=self.folds)


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame  # user, item, rating, and any timestamp and features
    extra: pd.DataFrame  # user, item: what the pattern holds besides the training pairs
    truth: pd.DataFrame  # As `train`, for scoring alone


def shuffled_places(count: int, seed: int) -> Ints:
    """Each row's place in the shuffle that scikit-learn's splitters make from this seed."""
    places = np.empty(count, np.int64)
    places[np.random.RandomState(seed).permutation(count)] = np.arange(count)
    return places


def fold_numbers(places: Ints, folds: int) -> Ints:
    """Cut places into runs of equal length, the first ones a row longer, as `KFold` does."""
    sizes = len(places) // folds + (np.arange(folds) < len(places) % folds)
    return np.searchsorted(sizes.cumsum(), places, side="right")


def _places_in_time(ratings: pd.DataFrame) -> Ints:
    if "timestamp" not in ratings or ratings["timestamp"].isna().any():
        raise BlendrecError("`split.method: time` needs a timestamp on every rating.")
    return np.argsort(np.argsort(ratings["timestamp"].to_numpy(), kind="stable"))


def _places_by_user(ratings: pd.DataFrame, seed: int) -> tuple[Ints, Ints, Ints]:
    """Shuffled places with each user's rows together, and that user's first place and count."""
    users = numbered(ratings["user"])
    counts = np.bincount(users)
    places = np.argsort(np.lexsort((shuffled_places(len(users), seed), users)))
    return places, (counts.cumsum() - counts)[users], counts[users]


def _keys(first: pd.DataFrame, second: pd.DataFrame) -> list[Ints]:
    """A number for each row of both tables, which is the same for the same pair."""
    users, items = (Ids.among(first[side], second[side]) for side in ("user", "item"))
    return [
        pair_keys(users.indices(table["user"]), items.indices(table["item"]), items.slots)
        for table in (first, second)
    ]


def _without(pairs: pd.DataFrame, withheld: pd.DataFrame) -> pd.DataFrame:
    if pairs.empty or withheld.empty:
        return pairs
    have, unwanted = _keys(pairs, withheld)
    return pairs[~np.isin(have, unwanted)]


def _listed(ratings: pd.DataFrame, listed: pd.DataFrame) -> Mask:
    have, want = _keys(ratings, listed)
    absent = np.flatnonzero(~np.isin(want, have))
    if len(absent):
        user, item = listed[["user", "item"]].iloc[absent[0]]
        raise BlendrecError(
            f"`split.file` lists {len(absent):,} pairs that have no rating, such as user {user!r} "
            f"and item {item!r}. The ratings file must hold the held-out ratings too."
        )
    return np.isin(have, want)


def _holdout(ratings: pd.DataFrame, settings: SplitSettings, listed: pd.DataFrame | None) -> Mask:
    count = math.ceil(settings.holdout * len(ratings))
    if settings.method == "random":
        return shuffled_places(len(ratings), settings.seed) < count
    if settings.method == "time":
        return _places_in_time(ratings) >= len(ratings) - count
    if settings.method == "user":
        places, firsts, counts = _places_by_user(ratings, settings.seed)
        return places - firsts < np.minimum(np.round(settings.holdout * counts), counts - 1)
    assert listed is not None
    return _listed(ratings, listed)


def _fold(ratings: pd.DataFrame, settings: SplitSettings, number: int) -> tuple[Mask, Mask]:
    if settings.method == "time":  # Each fold predicts one period from those before it.
        periods = fold_numbers(_places_in_time(ratings), settings.folds + 1)
        return periods <= number, periods == number + 1
    if settings.method == "user":
        numbers = _places_by_user(ratings, settings.seed)[0] % settings.folds
    else:
        numbers = fold_numbers(shuffled_places(len(ratings), settings.seed), settings.folds)
    return numbers != number, numbers == number


def _rows(
    name: str, settings: SplitSettings, ratings: pd.DataFrame, listed: pd.DataFrame | None
) -> tuple[Mask, Mask]:
    """The rows to train on, and the rows to score. Some may be neither."""
    if name == "test":
        return np.ones(len(ratings), bool), np.zeros(len(ratings), bool)
    if name.startswith("fold"):
        return _fold(ratings, settings, int(name.removeprefix("fold")))
    held = _holdout(ratings, settings, listed)
    train = ~held
    if name.startswith(INNER):
        outer = np.flatnonzero(train)
        random = SplitSettings(seed=settings.seed, folds=settings.folds)
        held[:] = False
        train[outer], held[outer] = _rows(name.removeprefix(INNER), random, ratings[train], None)
    return train, held


def make_split(
    name: str,
    settings: SplitSettings,
    ratings: pd.DataFrame,
    interactions: Sequence[pd.DataFrame] = (),
    rated_queries: pd.DataFrame | None = None,
    listed: pd.DataFrame | None = None,
) -> Split:
    """Held-out pairs enter the pattern exactly when the queries do, to mirror the final task.

    Otherwise they are withheld, whichever other file lists them.
    """
    train, held = _rows(name, settings, ratings, listed)
    if name != "test" and (held.sum() < FEWEST_HELD_OUT or not train.any()):
        raise BlendrecError(
            f"The {name} split has {train.sum()} ratings to fit and {held.sum()} to score. It "
            f"needs at least 1 and {FEWEST_HELD_OUT}: give more ratings, or change `split`."
        )
    sources = [*interactions] if rated_queries is None else [*interactions, rated_queries]
    if includes_queries(name, rated_queries is not None):
        extra = stack_pairs([*sources, ratings[~train]])
    else:
        extra = _without(stack_pairs(sources), ratings[~train])
    return Split(ratings if name == "test" else ratings[train], extra, ratings[held])


def includes_queries(name: str, queries_are_rated: bool) -> bool:
    return queries_are_rated and name != "ranking"

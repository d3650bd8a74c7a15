"""Which ratings a split trains on, which it holds out, and which pairs it may know of.

A split is `holdout`, `fold0`… or `test` (every rating trains). `inner_holdout` and `inner_fold0`…
are random splits of the holdout's training rows, and `fold0_inner`… of each fold's. `tuning` splits
the holdout's training rows as the holdout splits all.

Lists are scored on `ranking`, whose held-out pairs are never in the pattern. `ranking1` splits its
training rows in the same way, `ranking2` those of `ranking1`, and so on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from blendrec.arrays import Floats, Ints, Mask
from blendrec.data.ids import numbered, stack_pairs
from blendrec.data.joins import pair_in_words, shared_keys, without_pairs
from blendrec.errors import BlendrecError
from blendrec.settings import Settings
lazy from blendrec.data.histories import is_only_order

FEWEST_HELD_OUT = 2
INNER = "inner_"
IN_FOLD = "_inner"
TUNING = "tuning"
RANKING = "ranking"
PERIODS = 3  # The inner splits of dated lists.


def ranking_splits(inner: int) -> list[str]:
    """The split that scores lists, and then this many inside it, the latest first."""
    return [f"{RANKING}{depth or ''}" for depth in range(inner + 1)]


class SplitSettings(Settings):
    method: Literal["auto", "random", "user", "time", "last", "file"] = "auto"
    holdout: float = Field(0.2, gt=0, lt=1)
    period: float = Field(0.1, gt=0, lt=1)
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
        return self.method in ("auto", "random", "user")

    def names(self) -> list[str]:
        outer = ["holdout", *self.fold_names()]
        inner = [*(INNER + name for name in outer), *(name + IN_FOLD for name in outer[1:])]
        return ["test", TUNING, *ranking_splits(PERIODS), *outer, *inner]

    def affecting(self, split: str) -> SplitSettings:
        """These settings with defaults for whatever cannot change `split`."""
        if split == "test":
            return SplitSettings()
        if split.startswith(RANKING):
            return self.model_copy(update={"folds": SplitSettings().folds})
        method = "random" if self.method == "auto" else self.method
        if split in ("holdout", TUNING) or split.startswith(INNER):
            folds = self.folds if "fold" in split else SplitSettings().folds
            kept = self.model_dump(include={"holdout", "seed", "file"})
            return SplitSettings(method=method, folds=folds, **kept)
        method = "random" if method in ("file", "last") else method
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


def _times(ratings: pd.DataFrame, method: str) -> Floats:
    if "timestamp" not in ratings or ratings["timestamp"].isna().any():
        raise BlendrecError(f"`split.method: {method}` needs a timestamp on every rating or event.")
    return ratings["timestamp"].to_numpy()


def _places_in_time(ratings: pd.DataFrame) -> Ints:
    return np.argsort(np.argsort(_times(ratings, "time"), kind="stable"))


def _latest_period(ratings: pd.DataFrame, share: float) -> Mask:
    """Rows of one moment stay together, and those of the first always train."""
    times = _times(ratings, "time")
    start = np.sort(times)[-math.ceil(share * len(times))]
    return (times >= start) & (times > times.min())


def _last_events(ratings: pd.DataFrame) -> Mask:
    """Each user's last moment, unless it is their only one."""
    times = pd.Series(_times(ratings, "last"))
    by_user = times.groupby(numbered(ratings["user"]))
    return ((times == by_user.transform("max")) & (times > by_user.transform("min"))).to_numpy(
        copy=True
    )


def _places_by_user(ratings: pd.DataFrame, seed: int) -> tuple[Ints, Ints, Ints]:
    """Shuffled places with each user's rows together, and that user's first place and count."""
    users = numbered(ratings["user"])
    counts = np.bincount(users)
    places = np.argsort(np.lexsort((shuffled_places(len(users), seed), users)))
    return places, (counts.cumsum() - counts)[users], counts[users]


def _listed(ratings: pd.DataFrame, listed: pd.DataFrame) -> Mask:
    have, want = shared_keys(ratings, listed)
    absent = np.flatnonzero(~np.isin(want, have))
    if len(absent):
        raise BlendrecError(
            f"`split.file` lists {len(absent):,} pairs that have no rating, such as "
            f"{pair_in_words(listed, absent[0])}. The ratings file must hold the held-out ratings "
            "too. To score a file of other ratings, give it as `data.test` (--test)."
        )
    return np.isin(have, want)


def _holdout(ratings: pd.DataFrame, settings: SplitSettings, listed: pd.DataFrame | None) -> Mask:
    count = math.ceil(settings.holdout * len(ratings))
    if settings.method == "last":
        return _last_events(ratings)
    if settings.method in ("auto", "random"):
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


def ranking_method(ratings: pd.DataFrame, settings: SplitSettings) -> str:
    """How lists are split. `auto` holds out the future, if there are times."""
    if settings.method != "auto":
        return settings.method
    if "timestamp" not in ratings or ratings["timestamp"].nunique() < 2:
        return "random"
    users, times = numbered(ratings["user"]), ratings["timestamp"].to_numpy()
    return "last" if is_only_order(users, times) else "time"


def ranking_rows_in_words(train: pd.DataFrame, settings: SplitSettings) -> str:
    words = {"time": "latest period", "last": "users' last events"}
    return words.get(ranking_method(train, settings), "holdout")


def _ranking_rows(
    depth: int, settings: SplitSettings, ratings: pd.DataFrame, listed: pd.DataFrame | None
) -> tuple[Mask, Mask]:
    """Nothing is held out of rows that cannot be split any further."""
    train = np.ones(len(ratings), bool)
    for level in range(depth + 1):
        rest = ratings[train]
        own = settings
        if level and settings.method == "file":
            own = settings.model_copy(update={"method": "auto"})
        method = ranking_method(rest, own)
        if method == "time":
            is_asked_for = settings.method == "time" and not level
            found = _latest_period(rest, settings.holdout if is_asked_for else settings.period)
        else:
            changes = {"method": method, "seed": (settings.seed + level) % 2**32}
            found = _holdout(rest, own.model_copy(update=changes), listed)
        held = np.zeros_like(train)
        held[train] = found & ~found.all()
        train &= ~held
    return train, held


def _nesting(name: str, settings: SplitSettings) -> tuple[str, str, SplitSettings]:
    """The split whose training rows this one cuts again, and the name and settings of that cut."""
    random = SplitSettings(seed=settings.seed, folds=settings.folds)
    if name == TUNING:
        return "holdout", "holdout", random if settings.method == "file" else settings
    if name.endswith(IN_FOLD):
        return name.removesuffix(IN_FOLD), "holdout", random
    return "holdout", name.removeprefix(INNER), random


def _rows(
    name: str, settings: SplitSettings, ratings: pd.DataFrame, listed: pd.DataFrame | None
) -> tuple[Mask, Mask]:
    """The rows to train on, and the rows to score. Some may be neither."""
    if name == "test":
        return np.ones(len(ratings), bool), np.zeros(len(ratings), bool)
    if name.startswith(RANKING):
        return _ranking_rows(int(name.removeprefix(RANKING) or 0), settings, ratings, listed)
    if name == "holdout":
        held = _holdout(ratings, settings, listed)
        return ~held, held
    if name in settings.fold_names():
        return _fold(ratings, settings, int(name.removeprefix("fold")))
    outer, inner, inner_settings = _nesting(name, settings)
    train, held = _rows(outer, settings, ratings, listed)
    rows = np.flatnonzero(train)
    held[:] = False
    train[rows], held[rows] = _rows(inner, inner_settings, ratings[train], None)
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
    needs_rows = name != "test" and not name.startswith(RANKING)
    if needs_rows and (held.sum() < FEWEST_HELD_OUT or not train.any()):
        raise BlendrecError(
            f"The {name} split has {train.sum()} ratings to fit and {held.sum()} to score. It "
            f"needs at least 1 and {FEWEST_HELD_OUT}: give more ratings, or change `split`."
        )
    sources = [*interactions] if rated_queries is None else [*interactions, rated_queries]
    if includes_queries(name, rated_queries is not None):
        extra = stack_pairs([*sources, ratings[~train]])
    else:
        extra = without_pairs(stack_pairs(sources), ratings[~train])
    return Split(ratings if name == "test" else ratings[train], extra, ratings[held])


def includes_queries(name: str, queries_are_rated: bool) -> bool:
    return queries_are_rated and not name.startswith(RANKING)

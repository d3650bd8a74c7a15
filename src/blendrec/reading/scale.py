"""Signs that some numbers do not belong to a rating scale. None depends on the ratings' unit."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Ints, Mask


class Levels(NamedTuple):
    """The distinct values in rising order, and how often each occurs."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, values: Floats) -> Self:
        counted = pd.Series(values, copy=False).value_counts(sort=False).sort_index()
        return cls(counted.index.to_numpy(), counted.to_numpy())

    def only(self, chosen: Mask) -> Levels:
        return Levels(self.values[chosen], self.counts[chosen])

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def median(self) -> float:
        return self.values[np.searchsorted(self.counts.cumsum(), self.rows / 2)]

    @property
    def whole(self) -> bool:
        return bool((self.values == self.values.round()).all())


def far_out(levels: Levels) -> Mask:
    """The levels past a leap in size, such as 55 and -99 beside 1 to 5.

    Sizes count from 0, so a few ones are never far from many fives.
    """
    sizes, size_of = np.unique(np.abs(levels.values), return_inverse=True)
    rows_within = np.bincount(size_of, weights=levels.counts).cumsum()[:-1]
    sizes_within = np.arange(1, len(sizes))
    sizes_beyond = len(sizes) - sizes_within
    # The better the values within show a scale, the smaller the leap that is out of place.
    clear_steps = (sizes_within >= 4) & (rows_within >= 10 * sizes_within)
    leap = np.select([clear_steps, sizes_within >= 10, sizes_within >= 3], [1.75, 3, 5], default=10)
    leaps = (sizes[1:] / leap > sizes[:-1]) & (sizes[:-1] > 0) & (rows_within >= 3)
    # A marker may fill most rows, as 99 does in a matrix with many gaps.
    markers_beyond = (sizes_beyond <= 3) & (sizes_beyond < sizes_within)
    cuts = np.flatnonzero(leaps & ((rows_within > levels.rows / 2) | markers_beyond))
    return size_of > (cuts[0] if len(cuts) else len(sizes))


def stray_negatives(levels: Levels) -> Mask:
    """The levels of a code such as -1 beside 1 to 10. A scale such as -2 to 2 has none."""
    negative = levels.values < 0
    codes, positives = levels.only(negative), np.count_nonzero(levels.values > 0)
    leads_through_zero = len(codes.values) > 1 and 0 in levels.values
    few = len(codes.values) <= 3 and 2 * len(codes.values) < positives
    if codes.whole and few and not leads_through_zero:
        return negative
    return np.zeros_like(negative)


def has_too_many_zeros(levels: Levels) -> bool:
    """Whether zeros are most of the rows, or tower over the low end of the scale."""
    zeros, rest = levels.only(levels.values == 0).rows, levels.only(levels.values != 0)
    if len(rest.values) < 3 or zeros < max(5, 0.05 * levels.rows):
        return False
    if rest.values[0] < 0:  # The middle of a scale such as -2 to 2 may well be its commonest level.
        return zeros > rest.rows and len(rest.values) > 10
    low_end = rest.only(rest.values <= max(rest.values[0], rest.values[-1] / 5)).rows
    by_chance = 2 * np.sqrt(zeros + low_end)
    return bool(zeros > rest.rows or zeros > 2 * low_end + by_chance)


def has_long_tail(levels: Levels) -> bool:
    """Whether most values are small and some are huge, as with plays, hours or prices."""
    positive = levels.only(levels.values > 0)
    negatives = levels.only(levels.values < 0).rows
    if len(positive.values) <= 10 or negatives > 0.05 * levels.rows:
        return False
    if positive.values[-1] / 10 <= positive.median:
        return False
    shares = positive.values / positive.values[-1]
    centred = shares - np.average(shares, weights=positive.counts)
    variance, third_moment = (np.average(centred**n, weights=positive.counts) for n in (2, 3))
    skewness = third_moment / variance**1.5
    return bool(skewness > 1.5)


def may_be_ids(levels: Levels) -> bool:
    """Whether these are whole numbers that never repeat, or are more than 0 to 100 has."""
    distinct = len(levels.values)
    return levels.whole and (distinct > 101 or distinct == levels.rows >= 40)

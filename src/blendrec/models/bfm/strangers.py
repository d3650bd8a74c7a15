"""Users and items of which the fit knows too little to place them.

The prior would take such a row for an extremely inactive one, far outside the features that it was
learnt on. So a stranger's pair gets the biases' prediction, and the spread of all ratings.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.models.base import Context, Pairs
from blendrec.models.baseline import Baseline, BaselineParams
from blendrec.models.bfm.forecast import Forecast
from blendrec.models.bfm.inputs import Scale
from blendrec.ratings import Ratings
from blendrec.stages.pattern import Pattern

SMALLEST_SHARE = 0.05  # The smallest rated rows are too few to learn a prior from.
TILTS = np.sinh(np.linspace(-5, 5, 201))  # Per deviation of the ratings.


def _unplaced(counts: Ints, pattern_sizes: Ints | None) -> Mask:
    """Rows without a rating, unless the pattern says as much of them as of rows with ratings."""
    unrated = counts == 0
    if pattern_sizes is None:
        return unrated
    return unrated & (pattern_sizes < np.quantile(pattern_sizes[~unrated], SMALLEST_SHARE))


def _extended(values: np.ndarray, count: int, fill: float = 0) -> np.ndarray:
    return np.pad(values, (0, count - len(values)), constant_values=fill)


def _leaning(bias: Floats, evidence: Floats, leanings: Floats) -> Floats:
    """Shrunk toward what the features say, where it was shrunk toward zero."""
    bias, evidence = (_extended(own, len(leanings)) for own in (bias, evidence))
    return (bias + leanings / (1 + evidence)).astype(np.float32)


@dataclass(frozen=True)
class Strangers:
    users: Mask
    items: Mask
    biases: Baseline
    level_counts: Ints  # Training ratings at each level of a probit.

    @classmethod
    def of(cls, train: Ratings, scale: Scale, pattern: Pattern | None) -> Self:
        """`pattern` is the one that the priors read, if any."""
        return cls(
            users=_unplaced(train.user_counts, pattern.user_sizes if pattern else None),
            items=_unplaced(train.item_counts, pattern.item_sizes if pattern else None),
            biases=Baseline.fit(BaselineParams(), train, Context()),
            level_counts=np.array([np.count_nonzero(train.values == x) for x in scale.levels]),
        )

    def among(self, pairs: Pairs) -> Ints:
        """The positions of the pairs that have a stranger."""
        return np.flatnonzero(self.users[pairs.users] | self.items[pairs.items])

    def described(
        self, train: Ratings, telling: Sequence[Mask], leanings: Sequence[Floats]
    ) -> Self:
        """By listed indices, without the users and items whose features are `telling`."""
        old, params = self.biases, self.biases.params
        user_evidence = train.user_counts / params.user_shrinkage
        item_evidence = train.item_counts / params.item_shrinkage
        user_bias = _leaning(old.user_bias, user_evidence, leanings[0] * telling[0])
        item_bias = _leaning(old.item_bias, item_evidence, leanings[1] * telling[1])
        return replace(
            self,
            users=_extended(self.users, len(user_bias), True) & ~telling[0],
            items=_extended(self.items, len(item_bias), True) & ~telling[1],
            biases=replace(old, user_bias=user_bias, item_bias=item_bias),
        )

    def forecast(self, pairs: Pairs, scale: Scale) -> Forecast:
        """For probit, it has the levels' shares, tilted exponentially to have the biases' means."""
        means = self.biases.score(pairs)
        if not len(scale.levels):
            return Forecast(means, np.full_like(means, scale.spread), np.empty((0, len(means))))
        logs = np.outer((scale.levels - scale.mean) / scale.spread, TILTS)
        shares = self.level_counts[:, None] * np.exp(logs - logs.max(axis=0))
        shares /= shares.sum(axis=0)
        tilted_means = scale.levels @ shares
        above = 1 - shares.cumsum(axis=0)[:-1]
        above = np.array([np.interp(means, tilted_means, row) for row in above], np.float32)
        return Forecast.of_chances(above.clip(0, 1), scale)

    def fold_in(self, history: Ratings) -> Self:
        biases = self.biases.fold_in(history, Context())
        return replace(self, users=np.zeros(1, bool), biases=biases)

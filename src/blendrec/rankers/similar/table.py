"""Each item's most similar items, and longer or filtered lists on request."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels.shortlists import values_at
from blendrec.kernels.sparse import Rows
from blendrec.rankers.similar.looks import cosines, look_alike
from blendrec.rankers.similar.partial import cosine_share, partial_correlations
from blendrec.rankers.similar.shared_users import Alike, most_alike
from blendrec.ratings import KnownPairs

KEPT = 30  # Similar items per item.
SHORTLIST = 2 * KEPT  # Those whose features are compared.
FEW_USERS = 10  # With fewer, an item is compared with all that look like it.
FEATURES = 0.03  # Their weight in a score.


def _looks(features: Rows | None, counts: Ints, wanted: Ints, n: int, passing: Mask | None) -> Rows:
    """The features' part of the scores of look-alikes, for the wanted items with few users."""
    has_few = counts[wanted] < FEW_USERS
    if features is None or not has_few.any():
        return Rows.empty(len(wanted), len(counts))
    found = look_alike(features, counts, wanted[has_few], n, passing)
    starts = found.starts[np.append(0, has_few.cumsum())]
    return Rows(starts, found.columns, np.float32(FEATURES) * found.values, found.width)


@dataclass(frozen=True)
class SimilarItems:
    """Each item's `Alike`."""

    by_user: Rows  # The fitted users' items, without values.
    items: Ints
    scores: Floats
    support: Ints
    cosine_weight: float = 1.0
    features: Rows | None = None

    @classmethod
    def fit(cls, known: KnownPairs, ratings: Rows | None, features: Rows | None) -> Self:
        """`ratings` have a row per user."""
        every, pattern = np.arange(known.n_items), (known.by_user, known.by_item)
        partial = partial_correlations(known.by_user, ratings, 2 * SHORTLIST)
        looks = _looks(features, known.item_counts, every, KEPT, None)
        weight = (1 - FEATURES) * cosine_share(known.by_user)
        bonuses = partial.with_values((1 - FEATURES - weight) * partial.values).beside(looks)
        length = KEPT if features is None else SHORTLIST
        found = most_alike(pattern, every, length, weight, bonuses)
        if features is not None:
            scores, pairs = found.scores.copy(), found.rows(known.n_items)
            gains = FEATURES * cosines(features, pairs).clip(0) - values_at(looks, pairs)
            scores[np.isfinite(scores)] += gains
            found = found.best(scores, KEPT)
        return cls(replace(known.by_user, values=np.empty(0, np.float32)), *found, weight, features)

    @cached_property
    def _by_item(self) -> Rows:
        return replace(self.by_user, values=self.by_user.columns).transposed()

    def _beyond(self, items: Ints, kept: Alike, n: int, passing: Mask | None) -> Alike:
        """What follows the kept items. It has no partial correlations, and scores no higher."""
        length, width = n + kept.items.shape[1], self.by_user.width
        looks = _looks(self.features, self._by_item.counts, items, length, passing)
        pattern = self.by_user, self._by_item
        more = most_alike(pattern, items, length, self.cosine_weight, looks, passing)
        is_used, scores = np.isfinite(more.scores), np.minimum(more.scores, kept.scores[:, -1:])
        is_kept = values_at(kept.rows(width), more.rows(width)) > 0
        scores[is_used] = np.where(is_kept, -np.inf, scores[is_used])
        return more._replace(scores=scores)

    def of(self, items: Ints, n: int, passing: Mask | None = None) -> Alike:
        """Only items that are `passing` are listed."""
        found = Alike(self.items[items], self.scores[items], self.support[items])
        if n > found.items.shape[1] or passing is not None:
            more = self._beyond(items, found, n, passing)
            found = Alike(*map(np.hstack, zip(found, more, strict=True)))
        if passing is None:
            return found.best(found.scores, n)
        return found.best(np.where(passing[found.items], found.scores, -np.inf), n)

    def of_basket(self, items: Ints, n: int, passing: Mask | None = None) -> Alike:
        """One row, by the mean score over the items' lists. Their supports add up."""
        items, width = np.unique(items), self.by_user.width
        passing = np.ones(width, bool) if passing is None else passing.copy()
        passing[items] = False
        each = self.of(items, max(n, SHORTLIST), passing)
        used = np.isfinite(each.scores)
        others, places = np.unique(each.items[used], return_inverse=True)
        scores = (np.bincount(places, each.scores[used]) / max(len(items), 1)).astype(np.float32)
        support = np.bincount(places, each.support[used]).astype(np.int32)
        return Alike(others[None], scores[None], support[None]).best(scores[None], n)

"""What sort of item an unrated one is: of the long tail, or a release that will be popular.

Features often mean less, or something else, for one than for the other, and the long tail is rated
lower. The items that a holdout leaves new are all of the long tail, so the blend cannot tell.
"""

from dataclasses import replace

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels.linalg import principal_axes
from blendrec.models.bfm.forecast import Forecaster
from blendrec.models.bfm.looks import Looks
from blendrec.models.shared.windows import Posterior
from blendrec.ratings import Ratings
from blendrec.stages.features.stage import Described

SHARES = 0.9, 0.85, 0.8, 0.7, 0.5, 0.25
MOST_ERROR = 0.9  # On popular items, as a share of their effects' variance.
SHRINKAGE = 3.0  # In ratings.


def _weights(counts: Ints, share: float) -> Floats:
    """An item's part of all ratings, mixed with its part of those that a holdout leaves new."""
    rare = counts * 0.2 ** (counts - counts[counts > 0].min()).clip(0)
    return (1 - share) * counts / counts.sum() + share * rare / rare.sum()


def _effects(found: Forecaster, train: Ratings) -> Floats:
    """Each item's effect on the usual user, and then on the ways in which others differ."""
    users, items, weights = found.users.factors, found.items.factors, train.user_counts / len(train)
    usual = (weights @ users).astype(np.float32)
    sizes, axes = principal_axes((users - usual) * np.sqrt(weights, dtype=np.float32)[:, None])
    return np.column_stack([found.items.terms[:, 0] + items @ usual, items @ (axes * sizes)])


def _with_factor(side: Posterior, column: Floats) -> Posterior:
    return replace(side, factors=np.column_stack([side.factors, column.astype(np.float32)]))


class LongTail:
    """It takes the largest share at which features still beat the mean on popular items."""

    def __init__(self, found: Forecaster, items: Described, placed: Mask, train: Ratings) -> None:
        self.items, self.placed, self.train = items, placed, train
        self.effects = _effects(found, train)
        self.share = next((share for share in SHARES if self._suits_popular(share)), 0.0)

    def looks(self, share: float) -> Looks:
        return Looks.of(self.items, _weights(self.train.item_counts, share), self.placed)

    def _suits_popular(self, share: float) -> bool:
        effects, counts = self.effects, self.train.item_counts
        errors = self.looks(share).imagined(effects)[: len(effects)] - effects
        spreads = effects - np.average(effects, axis=0, weights=counts)
        return bool(np.sum(counts @ errors**2) <= MOST_ERROR * np.sum(counts @ spreads**2))

    def by_user(self, listed: Forecaster) -> Forecaster:
        """One more factor: the fewer rare items a user rates, the likelier theirs is popular."""
        train, count = self.train, len(listed.users.terms)
        rarity = 1 / train.item_counts[train.items]
        excess = np.bincount(train.users, rarity / rarity.mean() - 1, count)
        rare = self.share * (1 + excess / (np.bincount(train.users, minlength=count) + SHRINKAGE))
        less_rare = self.share - rare / (rare + 1 - self.share)
        even, all_rare = (
            self.looks(share).imagined(self.effects[:, :1])[:, 0] for share in (0.5, 1.0)
        )
        gaps = 2 * (even - all_rare)
        gaps[np.flatnonzero(self.placed)] = 0
        users, items = _with_factor(listed.users, less_rare), _with_factor(listed.items, gaps)
        return listed._replace(users=users, items=items)

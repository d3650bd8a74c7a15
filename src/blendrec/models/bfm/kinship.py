"""Hints from the many weak correlations in the pattern, which a low-rank model misses.

With C the correlation matrix of the popular items' columns, and the pulls e/v of the residuals:

- `hint_kin`: the user's pulls, weighed by C with its eigenvalues capped, so that the strong
  directions, which the model has used, do not drown the others.
- `hint_kin_liked`: the same with a sharper C, times the cosine of the items' factors.
- `hint_peers_1` and `hint_peers_2`: the item's pulls, weighed by the product of each rater's
  whitened row with this user's, at two strengths of whitening.

Each is a sum over the user's own items of a row of an items × items table, so nothing grows with
the square of the users.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.lanes import padded
from blendrec.kernels.linalg import sparse_cross, sparse_product
from blendrec.kernels.sparse import Rows, places_of, restricted
from blendrec.models.bfm.residuals import Residuals
from blendrec.ratings import Pairs
from blendrec.stages.pattern import Pattern

MOST_ITEMS = 1024
FEWEST_USERS = 50  # Of an item whose correlations are measured.
LEAST_SHARE = 0.5  # Of the ratings, that such items must have.
CAP, SHARP_CAP = 2.0, 5.0
FLOORS = 1.0, 3.0  # Whitening takes a smaller eigenvalue for this.
BLOCK = 2048  # Users at once.
NAMES = "hint_kin", "hint_kin_liked", "hint_peers_1", "hint_peers_2"


def _unit_diagonal(matrix: Floats) -> Floats:
    scale = (np.diag(matrix) + 1e-9) ** -0.5
    return matrix * scale * scale[:, None]


def _shares(seen: Rows) -> Floats:
    """What stands in for the length of each user's whitened row."""
    return (seen.counts + 10).astype(np.float32) ** -0.5


def _side_by_side(tables: list[Floats]) -> Floats:
    """Padded, so that `sparse_product` need not copy them."""
    table = np.hstack(tables, dtype=np.float32)
    return np.pad(table, [(0, 0), (0, padded(table.shape[1]) - table.shape[1])])


def _rows(places: Ints, found: Residuals, pattern: Pattern) -> tuple[Rows, Rows]:
    seen = restricted(pattern.inside, places[pattern.ease.head])
    return restricted(found.pulls(), places), seen


@dataclass(frozen=True)
class Kinship:
    places: Ints
    pulls: Rows
    seen: Rows
    by_pull: Floats  # Two tables side by side, as the next.
    by_seen: Floats
    centres: Floats  # The mean user's sum of `by_seen`.

    @classmethod
    def fit(cls, found: Residuals, factors: Floats, pattern: Pattern) -> Self | None:
        """None on sparse data, where the items with enough users have few of the ratings."""
        counts = np.bincount(pattern.inside.columns)[:MOST_ITEMS]
        head = pattern.ease.head[: np.count_nonzero(counts >= FEWEST_USERS)]
        if found.ratings.item_counts[head].sum() < LEAST_SHARE * len(found.ratings):
            return None
        places = places_of(head, found.ratings.n_items)
        pulls, seen = _rows(places, found, pattern)
        means = counts[: len(head)] / len(seen)
        scales = (means * (1 - means)) ** -0.5
        covariances = sparse_cross(seen, seen) / len(seen) - np.outer(means, means)
        values, vectors = np.linalg.eigh((covariances * scales * scales[:, None]).astype("f4"))

        def with_spectrum(spectrum: Floats) -> Floats:
            return (vectors * spectrum) @ vectors.T

        kin = _unit_diagonal(with_spectrum(values.clip(0, CAP)))
        sharp = _unit_diagonal(with_spectrum(values.clip(0, SHARP_CAP) ** 2))
        liked = sharp * _unit_diagonal(factors[head] @ factors[head].T)

        shared = replace(pulls, values=pulls.values * np.repeat(_shares(seen), pulls.counts))
        totals = np.bincount(shared.columns, shared.values, len(head))
        moments = (sparse_cross(seen, shared) - np.outer(means, totals)) * scales[:, None]
        peers = [with_spectrum(1 / values.clip(floor)) @ moments.astype("f4") for floor in FLOORS]
        by_seen = _side_by_side([own * scales[:, None] for own in peers])
        return cls(places, pulls, seen, _side_by_side([kin, liked]), by_seen, means @ by_seen)

    def hints(self, pairs: Pairs) -> dict[str, Floats]:
        hints, size = np.zeros((len(NAMES), len(pairs)), np.float32), len(self.by_pull)
        chosen = np.flatnonzero(self.places[pairs.items] >= 0)
        chosen = chosen[np.argsort(pairs.users[chosen], kind="stable")]
        users, firsts = np.unique(pairs.users[chosen], return_index=True)
        parts = np.split(chosen, firsts[BLOCK::BLOCK])
        for start, part in zip(range(0, len(users), BLOCK), parts, strict=False):
            some = users[start : start + BLOCK]
            rows = np.searchsorted(some, pairs.users[part])
            columns = self.places[pairs.items[part]] + np.array([[0], [size]])
            seen = self.seen.take(some)
            hints[:2, part] = sparse_product(self.pulls.take(some), self.by_pull)[rows, columns]
            sums = sparse_product(seen, self.by_seen)[rows, columns]
            hints[2:, part] = (sums - self.centres[columns]) * _shares(seen)[rows]
        return dict(zip(NAMES, hints, strict=True))

    def fold_in(self, found: Residuals, pattern: Pattern) -> Self:
        pulls, seen = _rows(self.places, found, pattern)
        return replace(self, pulls=pulls, seen=seen)

"""What two items have in common that the other popular items do not explain."""

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.linalg import ridge_inverse, sparse_cross
from blendrec.kernels.products import best_of_dense
from blendrec.kernels.sparse import Rows, most_popular, places_of, restricted

HEAD = 2048
PATTERN_RIDGE, RATINGS_RIDGE = 200.0, 350.0
CROWDED = 0.02  # The mean cosine in the head, at which a cosine and a partial count alike.


def _correlations(rows: Rows, places: Ints, ridge: float) -> Floats:
    inside = restricted(rows, places)
    inverse = ridge_inverse(sparse_cross(inside, inside), ridge)
    scales = inverse.diagonal() ** -0.5
    return -inverse * scales * scales[:, None]


def _centred(ratings: Rows) -> Rows:
    """Less each user's mean, and with a variance of 1, so that the ridge suits any scale."""
    means = ratings.sums(ratings.values) / np.maximum(ratings.counts, 1)
    gaps = ratings.values - ratings.spread(means)
    return ratings.with_values(gaps / (gaps.std() or 1))


def cosine_share(pattern: Rows) -> float:
    """How far plain cosines can be trusted: less, the more users any two popular items share."""
    inside = restricted(pattern, places_of(most_popular(pattern, HEAD), pattern.width))
    sums = inside.sums(np.bincount(inside.columns)[inside.columns] ** -0.5)
    mean = (sums @ sums - inside.width) / max(inside.width * (inside.width - 1), 1)
    return float(np.clip(1 / (1 + (mean / CROWDED) ** 4), 0.001, 0.999))


def partial_correlations(pattern: Rows, ratings: Rows | None, keep: int) -> Rows:
    """Each popular item's largest with the others: the mean of the pattern's and the ratings'."""
    head = np.sort(most_popular(pattern, HEAD))
    places = places_of(head, pattern.width)
    table = _correlations(pattern, places, PATTERN_RIDGE)
    if ratings is not None:
        table = (table + _correlations(_centred(ratings), places, RATINGS_RIDGE)) / 2
    best = best_of_dense(table, keep)
    starts = best.starts[np.searchsorted(head, np.arange(pattern.width + 1))]
    return Rows(starts, head[best.columns].astype(np.int32), best.values, pattern.width)

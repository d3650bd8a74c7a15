"""Which ratings count as liked."""

import numpy as np

from blendrec.arrays import Floats

LIKED_QUANTILE = 0.6


def like_threshold(ratings: Floats, like: float | None) -> float:
    """Midway between the lowest liked rating and the next one down."""
    if like is None:
        like = float(np.quantile(ratings, LIKED_QUANTILE, method="inverted_cdf"))
        if like == ratings.min() < ratings.max():  # Else every rating would count as liked.
            like = float(ratings[ratings > like].min())
    lower = ratings[ratings < np.float32(like)]
    return (like + float(lower.max())) / 2 if len(lower) else like - 0.5

"""The mean and deviation of each user's ratings, for models that centre or z-score them."""

import numpy as np

from blendrec.arrays import Floats
from blendrec.ratings import Ratings


def user_moments(ratings: Ratings) -> tuple[Floats, Floats]:
    """Float64 means and standard deviations; transpose the ratings for those of items.

    Where a user's ratings define no mean or no positive deviation, that of all ratings stands in.
    """
    users, count, sizes = ratings.users, ratings.n_users, ratings.user_counts
    divisors = np.maximum(sizes, 1)
    means = np.where(sizes > 0, np.bincount(users, ratings.values, count) / divisors, ratings.mean)
    variances = np.bincount(users, (ratings.values - means[users]) ** 2, count) / divisors
    return means, np.where(variances > 0, np.sqrt(variances), ratings.spread)

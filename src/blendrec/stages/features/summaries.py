"""Finding columns that were computed from the ratings, whatever they are called.

Such a column has seen the held-out ratings too. Only training ratings are used to tell.
"""

import numpy as np

from blendrec.arrays import Floats
from blendrec.ratings import Ratings

FEWEST_ROWS = 20
TOO_CLOSE = 0.6  # A share of the sampling variance. A fair column leaves 1 or more of it.
COUNTS_ALIKE = 0.98  # A correlation.


def _sampling_variance(train: Ratings) -> float:
    """Of one rating around its user's mean, without what its item explains."""
    item_means = train.by_item.sums(train.by_item.values - train.mean) / (train.item_counts + 3)
    rest = train.values - item_means[train.items]
    rest -= (np.bincount(train.users, rest, train.n_users) / train.user_counts.clip(1))[train.users]
    return float(rest @ rest) / max(len(train) - int(np.count_nonzero(train.user_counts)), 1)


def summarises(column: Floats, train: Ratings) -> bool:
    """Whether a value per user, or NaN, follows their numbers of ratings or their means.

    A fair feature may tell a user's true mean. Only one that has seen their ratings can tell the
    mean of those few better than that.
    """
    rows = np.flatnonzero(np.isfinite(column) & (train.user_counts > 0))
    if len(rows) < FEWEST_ROWS or not np.ptp(column[rows]):
        return False
    values, counts = column[rows], train.user_counts[rows]
    values = (values - values.mean()) / values.std()
    if np.ptp(counts) and np.corrcoef(values, counts)[0, 1] > COUNTS_ALIKE:
        return True
    means = train.by_user.sums(train.by_user.values)[rows] / counts
    # The last two terms undo any shrinkage, as in a weighted average.
    design = np.column_stack([np.ones(len(rows)), values, 1 / counts, values / counts])
    errors = means - design @ np.linalg.lstsq(design, means)[0]
    expected = _sampling_variance(train) * np.mean(1 / counts) * (len(rows) - design.shape[1])
    return bool(errors @ errors < TOO_CLOSE * expected)

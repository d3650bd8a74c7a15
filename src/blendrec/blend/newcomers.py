"""The blend of pairs with a new user or item: a weighted mean of the members.

A holdout has few such pairs, and only of rare ids, so a blender's weights would not carry over to
others. No weight here is negative and they sum to one, so the blend stays between its members. If
nothing is known of an id, they all predict the biases, and so does the blend.
"""

import numpy as np

from blendrec.arrays import Floats
from blendrec.data.predictions import Members, predictions

PRIOR_PULL = 1.0  # Toward equal weights, in squared errors of one rating.


def mean_weights(members: Members, ratings: Floats) -> Floats:
    """The weights of least squared error that are not negative and sum to one."""
    errors = predictions(members) - ratings.astype(np.float64)[:, None]
    if not np.ptp(errors, axis=1).any():
        return np.full(len(members), 1 / len(members))
    from scipy.optimize import nnls

    gram = errors.T @ errors
    gram /= gram.diagonal().mean()
    gram += PRIOR_PULL / len(ratings) * np.eye(len(members))
    # The minimum of w·G·w under Σw = 1 is a multiple of the minimum of w·G·w + (Σw − 1)².
    design = np.vstack([np.linalg.cholesky(gram).T, np.ones(len(members))])
    weights, _ = nnls(design, np.append(np.zeros(len(members)), 1))
    return weights / weights.sum()

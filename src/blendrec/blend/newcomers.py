"""The blend of pairs with a new user or item: a weighted mean of the members, and the hints.

A holdout has few such pairs, and only of rare ids, so a blender's weights would not carry over to
others. No weight here is negative and they sum to one, so the mean stays between its members. If
nothing is known of an id, they all predict the biases, and so does the mean. The hints add a share
of what they would add to a known pair.
"""

import numpy as np
lazy from scipy.optimize import nnls

from blendrec.arrays import Floats
from blendrec.blend.base import Blender
from blendrec.data.predictions import Members, predictions

PRIOR_PULL = 2.0  # Toward what suits known pairs, in squared errors of one rating.
LARGEST_SHARE = 2.0


def mean_weights(members: Members, ratings: Floats, usual: Floats) -> Floats:
    """The weights of least squared error that are not negative and sum to one, near `usual`."""
    errors = predictions(members) - ratings.astype(np.float64)[:, None]
    if not np.ptp(errors, axis=1).any():
        return usual
    # Where Σw = 1, w − usual is a linear map of w.
    away = np.eye(len(members)) - usual[:, None]
    gram = errors.T @ errors
    gram = gram / gram.diagonal().mean() + PRIOR_PULL / len(ratings) * away.T @ away
    values, vectors = np.linalg.eigh(gram)
    # The minimum of w·G·w under Σw = 1 is a multiple of the minimum of w·G·w + (Σw − 1)².
    design = np.vstack([(vectors * np.sqrt(values.clip(0))).T, np.ones(len(members))])
    weights, _ = nnls(design, np.append(np.zeros(len(members)), 1))
    return weights / weights.sum()


def hinted(blender: Blender, members: Members) -> Floats:
    """What the hints add to the blender's predictions."""
    without = {
        name: {key: np.zeros_like(x) if key.startswith("hint_") else x for key, x in own.items()}
        for name, own in members.items()
    }
    return blender.predict(members) - blender.predict(without)


def hint_share(hints: Floats, shortfalls: Floats) -> float:
    """The least squares factor on the hints, pulled toward 1."""
    pull = PRIOR_PULL * float(np.square(shortfalls).sum() / max(len(shortfalls), 1)) + 1e-30
    return float(np.clip((hints @ shortfalls + pull) / (hints @ hints + pull), 0, LARGEST_SHARE))

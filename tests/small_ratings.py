"""Small random rating matrices, for checks against dense NumPy."""

import numpy as np

from blendrec.models.base import Pairs
from blendrec.ratings import Ratings

SCALES = {
    "stars": lambda x: np.clip(np.round(3 + x), 1, 5),
    "zero_to_ten": lambda x: np.clip(np.round(4 + 2.5 * x), 0, 10),
    "continuous": lambda x: 7 * x - 2,
}


def small_matrix(users=24, items=15, scale="stars", density=0.5, seed=0, noise=0.4):
    """Rank-2 ratings with NaN for the unrated, among them all of the last row and column."""
    rng = np.random.default_rng(seed)
    taste = rng.normal(size=(users, 2)) @ rng.normal(size=(2, items)) * 0.6
    matrix = SCALES[scale](taste + noise * rng.normal(size=taste.shape)).astype(np.float32)
    matrix[rng.random(matrix.shape) > density] = np.nan
    matrix[-1] = matrix[:, -1] = np.nan
    return matrix.astype(np.float64)


def as_ratings(matrix):
    """The rated cells, in a shuffled order."""
    cells = np.random.default_rng(1).permutation(np.argwhere(~np.isnan(matrix)))
    users, items = cells.T.astype(np.int32, order="C")
    return Ratings(users, items, matrix[users, items].astype(np.float32), *matrix.shape)


def all_scores(model, shape):
    users, items = np.indices(shape, np.int32).reshape(2, -1)
    return model.score(Pairs(users, items)).reshape(shape)

"""Linear summaries of a row's set of partners."""

from dataclasses import replace

import numpy as np

from blendrec.arrays import Floats
from blendrec.kernels.linalg import centred_directions, sparse_product
from blendrec.kernels.sparse import Rows


def _root_weights(rows: Rows) -> Floats:
    return np.repeat(np.maximum(rows.counts, 1).astype(np.float32) ** -0.5, rows.counts)


def project(rows: Rows, directions: Floats) -> Floats:
    """Each row's sum of its partners' directions, over the root of their number, as in SVD++."""
    return sparse_product(replace(rows, values=_root_weights(rows)), directions)


def directions(rows: Rows, rank: int, standardise: bool) -> Floats:
    """The `rank` directions along which `project` varies most, a row per partner.

    With `standardise`, columns are first scaled by 1/√(p(1−p)), so that rare partners count.
    """
    share = (np.bincount(rows.columns, minlength=rows.width) + 10) / (len(rows) + 20)
    scale = ((share * (1 - share)) ** (-0.5 * standardise)).astype(np.float32)
    matrix = replace(rows, values=_root_weights(rows) * scale[rows.columns])
    return centred_directions(matrix, rank, passes=2) * scale[:, None]

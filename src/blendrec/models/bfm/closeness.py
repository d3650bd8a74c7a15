"""A hint from the model's own factors: the user's residuals on the items closest to this one.

The model is linear in the factors. This weighs an item by a high power of its cosine instead.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import summing_kernel
from blendrec.kernels.linalg import principal_axes
from blendrec.models.bfm.residuals import Pulls

DIRECTIONS = 16


@summing_kernel
def _close_sums(rated: tuple, places: Floats, groups: Ints, wanted: Ints, out: Floats) -> None:
    """`out` is pairs × (pulls, precisions), each weighed by ((1 + cosine) / 2)⁸."""
    starts, items, pulls, precisions = rated
    for user in range(len(groups) - 1):
        if groups[user] == groups[user + 1]:
            continue
        own = slice(starts[user], starts[user + 1])
        table, own_pulls, own_precisions = places[items[own]].T.copy(), pulls[own], precisions[own]
        for pair in range(groups[user], groups[user + 1]):
            place, pull, precision = places[wanted[pair]], np.float32(0), np.float32(0)
            for at in range(len(own_pulls)):
                weight = np.float32(1)
                for direction in range(DIRECTIONS):
                    weight += place[direction] * table[direction, at]
                weight *= weight / np.float32(4)
                weight *= weight
                weight *= weight
                pull += weight * own_pulls[at]
                precision += weight * own_precisions[at]
            out[pair, 0], out[pair, 1] = pull, precision


@dataclass(frozen=True)
class Closeness:
    places: Floats  # The strongest directions of each item's factors, as a unit vector.

    @classmethod
    def fit(cls, factors: Floats) -> Self:
        axes = principal_axes(factors, DIRECTIONS)[1].astype(np.float32)
        places = parallel.matmul(factors, np.pad(axes, [(0, 0), (0, DIRECTIONS - axes.shape[1])]))
        return cls(places / (np.linalg.norm(places, axis=1, keepdims=True) + np.float32(1e-9)))

    def hint(self, users: Ints, items: Ints, pulls: Pulls) -> Floats:
        return pulls.means(_close_sums, self.places, users, items)

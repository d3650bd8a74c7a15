"""Moving a fitted user's predictions by their later ratings, with everything else held fixed.

Folding such a user in again would count their fitted ratings twice, and predicts worse than no
update at all. So only the surprise of each later rating counts, as in a Kalman filter:

    r̂'_i = r̂_i + z_i·δ,    δ = (I + Σ_rated z zᵀ)⁻¹ Σ_later z·surprise

z is an item's row of `Model.tastes`, and a constant for the user's bias.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.blend.lists.top import Predict
from blendrec.ratings import Pairs

BIAS_SPREAD = 0.45  # Of the error in a user's bias, over that of the noise.


def _rows(tastes: Floats, items: Ints) -> Floats:
    own = tastes[np.minimum(items, len(tastes) - 1)]
    return np.column_stack([own, np.full(len(items), BIAS_SPREAD)])


def shift_for(tastes: Floats, rated: Ints, later: Ints, surprises: Floats) -> Floats:
    """`rated` has all the user's rated items, so the more they are, the less one counts."""
    rows = _rows(tastes, rated)
    precision = np.eye(rows.shape[1]) + rows.T @ rows
    return np.linalg.solve(precision, surprises @ _rows(tastes, later))


@dataclass(frozen=True)
class Nudged:
    """Predicts for one `user`, whichever is asked about."""

    predict: Predict
    user: int
    tastes: Floats
    shift: Floats
    limits: tuple[float, float]

    def __call__(self, pairs: Pairs) -> Mapping[str, Floats]:
        columns = self.predict(replace(pairs, users=np.full(len(pairs), self.user, np.int32)))
        moved = columns["prediction"] + _rows(self.tastes, pairs.items) @ self.shift
        return {**columns, "prediction": moved.clip(*self.limits).astype(np.float32)}

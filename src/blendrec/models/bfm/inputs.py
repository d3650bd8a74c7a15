"""From ratings and a pattern to what a chain samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats
from blendrec.kernels.lanes import LANES
from blendrec.kernels.sparse import Rows
from blendrec.models.bfm.params import BFMParams
from blendrec.models.bfm.prior import Basis
from blendrec.models.bfm.sweep import Observed
from blendrec.ratings import Ratings
from blendrec.stages.features.stage import Described
from blendrec.stages.pattern import Pattern, spectral


@dataclass(frozen=True)
class Scale:
    """The ratings' scale. The sampler sees standardised ratings, or the numbers of `levels`."""

    mean: float
    spread: float
    levels: Floats

    def standard(self, means: Floats, spreads: Floats) -> tuple[Floats, Floats]:
        """The means and variances of standardised ratings."""
        return (means - self.mean) / self.spread, np.square(spreads / self.spread)

    def targets(self, values: Floats) -> Floats:
        if not len(self.levels):
            return ((values - self.mean) / self.spread).astype(np.float32)
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, values).astype(np.float32)


def observe(ratings: Ratings, scale: Scale, features: Floats, is_users: bool) -> Observed:
    """One side's view of the ratings and of their pair features."""
    side = ratings if is_users else ratings.transposed()
    starts, order = side.user_order()
    order = np.pad(order, (0, LANES))
    targets = scale.targets(ratings.values[order])
    return Observed(starts, side.items[order], targets, features.take(order, axis=1), is_users)


@dataclass(frozen=True)
class RowFeatures:
    """How one side's prior sees a row: after any table's, its implicit and pattern features."""

    directions: Floats  # Of the implicit features; no columns if there are none.
    from_pattern: bool

    @classmethod
    def of(cls, params: BFMParams, side: str, rows: Rows) -> Self:
        if side not in params.implicit:
            return cls(np.zeros((rows.width, 0), np.float32), params.pattern_priors)
        directions = spectral.directions(rows, params.implicit_rank, standardise=False)
        return cls(directions, params.pattern_priors)

    def table(self, side: str, rows: Rows, pattern: Pattern | None) -> Floats:
        implicit = spectral.project(rows, self.directions)
        if not self.from_pattern:
            return implicit
        return np.hstack([implicit, getattr(pattern, f"{side}_features")])


def side_basis(
    params: BFMParams,
    side: str,
    train: Ratings,
    pattern: Pattern | None,
    described: Described | None,
) -> tuple[RowFeatures, Basis]:
    rows = replace(train if side == "user" else train.transposed()).by_user  # Not kept in `train`.
    features = RowFeatures.of(params, side, rows)
    groups = described.groups(len(rows)) if described else []
    return features, Basis.of(*groups, features.table(side, rows, pattern))

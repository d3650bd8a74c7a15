"""Folding in a new user: sample that one row, with the items and the prior held fixed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec.arrays import Floats
from blendrec.kernels import kernel
from blendrec.kernels.lanes import aligned_zeros
from blendrec.models.bfm import cutpoints
from blendrec.models.bfm.average import Average, Posterior
from blendrec.models.bfm.chain import NO_FLOATS
from blendrec.models.bfm.inputs import RowFeatures
from blendrec.models.bfm.looks import Looks
from blendrec.models.bfm.sweep import Given, Layout, Observed, sweep_rows

BURN_IN = 10
SAMPLES = 200
# The factors turn a little over a whole chain, which shrinks the items' means. A wider prior on the
# user's factors makes up for it.
FACTOR_PRECISION = 0.6


@kernel
def _draw(
    data: Observed, layout: Layout, own: Floats, given: Given, none: Floats, out: Floats
) -> None:
    for step in range(len(out)):
        sweep_rows(np.int64(0), np.int64(1), data, layout, own, given, step, none)
        for column in range(own.shape[1]):
            out[step, column] = own[0, column]


@dataclass(frozen=True)
class Newcomer:
    """The items and the users' prior, averaged over the same sweeps, so in the same rotation."""

    items: Floats
    item_root: Floats  # A root of the second moment of the items' factors and a constant.
    features: RowFeatures
    weights: Floats  # From a constant and the features to the prior's means.
    precisions: Floats
    anchor: int
    power: float

    @classmethod
    def of(cls, average: Average, features: RowFeatures, looks: Looks | None) -> Self:
        items, projection = average.sides[1], average.chain.users.prior.basis.projection
        means = (items.whole / average.samples).astype(np.float32)
        rows = looks.restored(looks.imagined(means), means) if looks else means
        values = aligned_zeros(*rows.shape)
        values[:] = rows
        precisions = average.precisions.astype(np.float32)
        precisions[: average.rank] *= FACTOR_PRECISION
        return cls(
            values,
            items.partner_root(means),
            features,
            (projection @ average.coefficients).astype(np.float32),
            precisions,
            average.chain.anchor,
            average.chain.power,
        )

    def sample(
        self, data: Observed, features: Floats, layout: Layout, noise_precision: float, cuts: Floats
    ) -> tuple[Posterior, Floats]:
        """The user's posterior and cutpoints. Personal cutpoints stay at their prior mean."""
        means = self.weights[:1] + features @ self.weights[1:]
        if layout.gaps:
            cuts = cutpoints.bounds_from_gaps(means[:, -layout.gaps :], self.anchor)
        own = aligned_zeros(*means.shape)
        own[:, : layout.width] = means
        draws = np.empty((BURN_IN + SAMPLES, own.shape[1]), np.float32)
        given = Given(self.items, means, self.precisions, noise_precision, cuts, self.power)
        _draw(data, layout, own, given, NO_FLOATS, draws)
        mean = draws[BURN_IN:].mean(axis=0, keepdims=True)
        moved = (draws[BURN_IN:] - mean)[:, : layout.rank + 1] @ self.item_root
        variance = np.array([np.square(moved).sum() / SAMPLES], np.float32)
        terms = mean[:, layout.rank : layout.linear + layout.noise]
        return Posterior(mean[:, : layout.rank], terms, variance), cuts

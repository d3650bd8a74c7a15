"""Users and items that the chain cannot place, from their features alone.

A ridge regression takes the fitted rows' features to their posterior means. The prior's own
regression will not do: it also needs the pattern, and it counts every row once.
"""

from typing import NamedTuple, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels.linalg import principal_axes
from blendrec.models.shared.windows import Posterior
from blendrec.stages.features.stage import Described

PENALTIES = np.geomspace(1e-4, 1e2, 13)  # Beside a sum of squared errors whose weights sum to 1.
MOST_ROWS = 50_000
# The shares of variance that useful features explain. The chain fits some noise with any features.
LEAST_OF_BIAS, LEAST_OF_FACTORS = 0.01, 0.15


class Regression(NamedTuple):
    intercept: Floats
    slopes: Floats
    explained: float  # A share of the variance, with each row left out of its own prediction.

    @classmethod
    def fit(cls, features: Floats, targets: Floats, weights: Floats) -> Self:
        centre, mean, roots = weights @ features, weights @ targets, np.sqrt(weights)[:, None]
        features, targets = (features - centre) * roots, (targets - mean) * roots
        values, axes = principal_axes(features)
        left = features @ (axes / values)
        moments = left.T @ targets

        def left_out_error(shares: Floats) -> float:
            free = 1 - weights - np.square(left) @ shares
            errors = targets - left @ (shares[:, None] * moments)
            return float(np.square(errors).sum(axis=1) @ free.clip(1e-6) ** -2)

        shares = min((values**2 / (values**2 + own) for own in PENALTIES), key=left_out_error)
        slopes = (axes * shares / values) @ moments
        explained = 1 - left_out_error(shares) / (left_out_error(0 * shares) + 1e-30)
        return cls((mean - centre @ slopes).astype("f4"), slopes.astype("f4"), explained)


class Looks(NamedTuple):
    """One side's way from a table of the fit's rows to one with a row for each listed id."""

    described: Described
    rows: Ints  # Those of the fit that regressions learn from.
    weights: Floats
    placed: Mask  # Among the fit's rows: those that keep their own values.

    @classmethod
    def of(cls, described: Described, weights: Floats, placed: Mask) -> Self:
        # A sample in which a heavy row is sure to be, and a light one stands for others like it.
        chances = (MOST_ROWS * (weights + (weights > 0) / len(weights))).clip(max=1)
        rows = np.flatnonzero(np.random.default_rng(0).random(len(weights)) < chances)
        weights = weights[rows] / chances[rows]
        return cls(described, rows, weights / weights.sum(), placed)

    def _regression(self, table: Floats) -> Regression:
        return Regression.fit(self.described.directions[self.rows], table[self.rows], self.weights)

    def telling(self, found: Posterior) -> Mask:
        """The listed ids whose features say something: none, if the features are of no use."""
        bias, factors = (self._regression(own) for own in (found.terms[:, :1], found.factors))
        useful = bias.explained > LEAST_OF_BIAS or factors.explained > LEAST_OF_FACTORS
        return (self.described.exact.counts > 0) & useful

    def imagined(self, table: Floats) -> Floats:
        intercept, slopes, _ = self._regression(table)
        rows = parallel.matmul(self.described.directions, slopes)
        rows += intercept
        return rows

    def imagined_posterior(self, found: Posterior) -> Posterior:
        """Its variance is that of the fit's last row, of which nothing is known."""
        terms = np.hstack([self.imagined(column[:, None]) for column in found.terms.T])
        variance = np.full(len(terms), found.variance[-1])
        return Posterior(self.imagined(found.factors), terms, variance)

    def restored(self, imagined: Floats, table: Floats) -> Floats:
        """`imagined`, after the placed rows have got back their values in `table`."""
        imagined[np.flatnonzero(self.placed)] = table[self.placed]
        return imagined

    def restored_posterior(self, imagined: Posterior, found: Posterior) -> Posterior:
        return Posterior(
            *map(self.restored, vars(imagined).values(), vars(found).values(), strict=True)
        )

"""The prior of one side's parameters: a Bayesian regression on that side's features.

Each column is θ = μ + X y + ε, with ε ~ N(0, 1/λ) and λ ~ Gamma. In the singular basis of the
centred X, the coefficient of direction j is N(0, g_j / λ), where g is one of a grid of profiles:
a strength times a power of the singular values. With the coefficients and λ integrated out, the
profile is drawn exactly; then λ; then the coefficients. No step needs tuning.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.kernels.linalg import principal_axes

STRENGTHS = np.geomspace(1e-3, 1e2, 34)  # The variance that features explain, over the rest.
POWERS = (1.0, 2.0, 3.0, 4.0)  # 2 is a ridge regression on the features as they are.
SHAPE = 0.5  # Of the Gamma prior on λ.
MEAN_VARIANCE = 1e4  # Of μ, in units of 1/λ.


@dataclass(frozen=True)
class Basis:
    """Orthonormal columns, the first of them constant: `columns = [1, features] @ projection`."""

    columns: Floats
    projection: Floats
    profiles: Floats  # Profiles × columns.

    @classmethod
    def of(cls, features: Floats) -> Self:
        count = len(features)
        means = features.mean(axis=0, dtype=np.float64)
        centred = features - means.astype(np.float32)
        values, vectors = principal_axes(centred)
        projection = np.zeros((1 + len(means), 1 + len(values)))
        projection[1:, 1:] = vectors / values
        projection[0] = -means @ projection[1:]
        projection[0, 0] = count**-0.5
        columns = parallel.matmul(centred, projection[1:].astype(np.float32))
        columns[:, 0] = count**-0.5

        shapes = np.array([values**power / np.sum(values**power) for power in POWERS])
        profiles = np.concatenate([count * strength * shapes for strength in STRENGTHS])
        profiles = np.insert(profiles, 0, count * MEAN_VARIANCE, axis=1)
        return cls(columns, projection, profiles if len(values) else profiles[:1])


class Prior:
    """The current draw of the coefficients and of λ, for every column of one side."""

    def __init__(self, basis: Basis, means: Floats, spreads: Floats, rates: Floats) -> None:
        self.basis, self.rates = basis, rates
        self.shape = SHAPE + len(basis.columns) / 2
        self.coefficients = np.zeros((basis.columns.shape[1], len(means)), np.float32)
        self.coefficients[0] = means * len(basis.columns) ** 0.5
        self.precisions = (spreads**-2.0).astype(np.float32)
        self._unexplained = 1 / (1 + basis.profiles)
        self._volumes = np.log1p(basis.profiles).sum(axis=1, keepdims=True) / 2

    def means(self, first: int, last: int) -> Floats:
        return np.dot(self.basis.columns[first:last], self.coefficients)

    def summarise(self, first: int, last: int, deviations: Floats) -> Floats:
        """What `draw` needs, summed over all blocks, of a block's deviations from its means."""
        squares = np.einsum("ij,ij->j", deviations, deviations)
        return np.vstack([np.dot(self.basis.columns[first:last].T, deviations), squares])

    def draw(self, summary: Floats, rng: np.random.Generator) -> None:
        moved, squares = summary[:-1], summary[-1]
        outside = np.maximum(squares - (moved**2).sum(axis=0), 0)
        seen = moved + self.coefficients
        rates = self.rates + (outside + self._unexplained @ seen**2) / 2
        evidence = -self._volumes - self.shape * np.log(rates)
        chosen = np.argmax(evidence + rng.gumbel(size=evidence.shape), axis=0)
        precisions = rng.gamma(self.shape, size=len(chosen)) / rates[chosen, np.arange(len(chosen))]
        share = 1 - self._unexplained[chosen].T
        noise = rng.standard_normal(seen.shape) * np.sqrt(share / precisions)
        self.coefficients = (share * seen + noise).astype(np.float32)
        self.precisions = precisions.astype(np.float32)

"""The prior of one side's parameters: a Bayesian regression on that side's features.

Each column is θ = μ + X y + ε, with ε ~ N(0, 1/λ) and λ ~ Gamma. In the singular basis of the
centred X, the coefficient of direction j is N(0, g_j / λ), where g is one of a grid of profiles:
a strength times a power of the singular values. With the coefficients and λ integrated out, the
profile is drawn exactly; then λ; then the coefficients. No step needs tuning. Each group of
features has a profile of its own, so a useless one shrinks away and takes no other with it.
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
SMALLEST_PART = 1e-4  # Of a group's size. A smaller direction is a rounding error.


def _profiles(values: Floats, count: int) -> Floats:
    """Profiles × directions, for the directions with these singular values."""
    shapes = np.array([values**power / np.sum(values**power) for power in POWERS])
    return np.concatenate([count * strength * shapes for strength in STRENGTHS])


@dataclass(frozen=True)
class Basis:
    """Orthonormal columns, the first of them constant: `columns = [1, *groups] @ projection`.

    Each group of features has a run of columns, for what the groups before it leave unexplained.
    """

    columns: Floats
    projection: Floats
    ends: list[int]  # Of each group's run.
    profiles: list[Floats]  # For each group, profiles × its columns.

    @classmethod
    def of(cls, *groups: Floats) -> Self:
        count = len(groups[0])
        columns = np.full((count, 1), count**-0.5, np.float32)
        projection, ends, profiles = np.full((1, 1), count**-0.5), [], []
        for group in groups:
            explained = parallel.cross(columns, group)
            rest = group - parallel.matmul(columns, explained.astype(np.float32))
            values, vectors = principal_axes(rest)
            kept = values > SMALLEST_PART * np.linalg.norm(group)
            turn = vectors[:, kept] / values[kept]
            below = np.zeros((len(turn), columns.shape[1]))
            projection = np.block([[projection, -projection @ explained @ turn], [below, turn]])
            columns = np.hstack([columns, parallel.matmul(rest, turn.astype(np.float32))])
            ends.append(columns.shape[1])
            profiles.append(_profiles(values[kept], count))
        return cls(columns, projection, ends, profiles)


class Prior:
    """The current draw of the coefficients and of λ, for every column of one side."""

    def __init__(self, basis: Basis, means: Floats, spreads: Floats, rates: Floats) -> None:
        self.basis, self.rates = basis, rates
        count, width = basis.columns.shape
        self.shape = SHAPE + count / 2
        self.coefficients = np.zeros((width, len(means)), np.float32)
        self.coefficients[0] = means * count**0.5
        self.precisions = (spreads**-2.0).astype(np.float32)
        self._choices = [1 / (1 + own) for own in basis.profiles]
        self._volumes = [np.log1p(own).sum(axis=1, keepdims=True) / 2 for own in basis.profiles]
        self._unexplained = np.ones((width, len(means)))  # 1 / (1 + g), as last drawn.
        self._unexplained[0] = 1 / (1 + count * MEAN_VARIANCE)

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
        groups = zip(self.basis.ends, self._choices, self._volumes, strict=True)
        for end, choices, volumes in groups:
            run = slice(end - choices.shape[1], end)
            self._unexplained[run] = 0
            others = outside + (self._unexplained * seen**2).sum(axis=0)
            rates = self.rates + (others + choices @ seen[run] ** 2) / 2
            evidence = -volumes - self.shape * np.log(rates)
            chosen = np.argmax(evidence + rng.gumbel(size=evidence.shape), axis=0)
            self._unexplained[run] = choices[chosen].T
        rates = self.rates + (outside + (self._unexplained * seen**2).sum(axis=0)) / 2
        precisions = rng.gamma(self.shape, size=len(rates)) / rates
        share = 1 - self._unexplained
        noise = rng.standard_normal(seen.shape) * np.sqrt(share / precisions)
        self.coefficients = (share * seen + noise).astype(np.float32)
        self.precisions = precisions.astype(np.float32)

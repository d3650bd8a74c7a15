"""Running averages of a chain, from which any pair can be scored later without its samples.

The factors can rotate without changing the model, so their plain means would blur. They are
averaged over short windows instead, and the sum of the windows' products is kept as one pair of
tables, cut to its strongest directions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints

WINDOW = 32
LAG = 8  # Sweeps between the samples whose differences give the posterior variance.


@dataclass(frozen=True)
class Posterior:
    """One side's posterior, a row per user or item."""

    factors: Floats
    terms: Floats  # The means of the columns after the factors: the bias, then a family's own.
    variance: Floats  # What this row's uncertainty adds to the latent variance of a typical pair.


def _root(gram: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(values.clip(0))


class _Sums:
    def __init__(self, values: Floats, counts: Ints, rank: int) -> None:
        self.rank, counts = rank, counts[:, None] + 1
        self.weights = np.sqrt(counts / counts.sum()).astype(np.float32)
        self.window = np.zeros_like(values)
        self.whole = np.zeros(values.shape, np.float64)
        self.factors = np.zeros((len(counts), 0), np.float32)
        self.earlier = values[:, : rank + 1].copy()
        self.variance = np.zeros(len(counts))

    def gram_root(self, table: Floats) -> Floats:
        weighted = table * self.weights
        return _root(parallel.cross(weighted, weighted))

    def partner_root(self, values: Floats) -> Floats:
        """A root of the second moment of what the other side's factors and bias multiply."""
        partners = values[:, : self.rank + 1].copy()
        partners[:, -1] = 1
        return self.gram_root(partners).astype(np.float32)

    def add_difference(self, values: Floats, partner_root: Floats) -> None:
        now = values[:, : self.rank + 1].copy()
        moved = parallel.matmul(now - self.earlier, partner_root)
        if len(now) > 4 * now.shape[1]:
            # A turn or shift of all rows together is undone by the other side: no uncertainty.
            middle = now + self.earlier
            middle[:, -1] = 1
            weighted = middle * self.weights**2
            sums = parallel.cross(weighted, middle), parallel.cross(weighted, moved)
            moved -= parallel.matmul(middle, np.linalg.lstsq(*sums, 1e-6)[0].astype(np.float32))
        self.variance += np.einsum("ij,ij->i", moved, moved) / 2
        self.earlier = now


class Windows:
    """A sample is two float32 tables, of users and of items: `rank` factors, a bias, and any more.

    `start` is the sample before the first, and `counts` are each row's number of ratings.
    """

    def __init__(
        self,
        start: Sequence[Floats],
        counts: Sequence[Ints],
        rank: int,
        samples: int,
        window: int = WINDOW,
    ) -> None:
        self.samples, self.rank = samples, rank
        self.sides = [_Sums(*own, rank) for own in zip(start, counts, strict=True)]
        self.ends = np.linspace(0, samples, -(-samples // window) + 1).round()
        self.added = self.in_window = self.differences = 0

    def add_sample(self, user_values: Floats, item_values: Floats) -> None:
        users, items = self.sides
        self.added += 1
        self.in_window += 1
        users.window += user_values
        items.window += item_values
        if self.added % min(LAG, self.samples) == 0:
            users.add_difference(user_values, items.partner_root(item_values))
            items.add_difference(item_values, users.partner_root(user_values))
            self.differences += 1
        if self.added in self.ends:
            self._close_window()

    def _close_window(self) -> None:
        users, items = self.sides
        scale = np.float32((self.in_window * self.samples) ** -0.5)
        for sums in self.sides:
            sums.factors = np.hstack([sums.factors, sums.window[:, : self.rank] * scale])
            sums.whole += sums.window
            sums.window[:] = 0
        self.in_window = 0
        if users.factors.shape[1] > 2 * self.rank:
            left, right = (sums.gram_root(sums.factors) for sums in self.sides)
            first, values, second = np.linalg.svd(left.T @ right)
            keep = np.flatnonzero(values > 1e-6 * values[0])[: 2 * self.rank]
            for sums, basis in (users, right @ second.T), (items, left @ first):
                turn = basis[:, keep] / np.sqrt(values[keep])
                sums.factors = parallel.matmul(sums.factors, turn.astype(np.float32))

    def summarise(self, width: int) -> list[Posterior]:
        """Of users and of items, from the samples' first `width` columns."""
        return [
            Posterior(
                sums.factors,
                (sums.whole[:, self.rank : width] / self.samples).astype(np.float32),
                (sums.variance / self.differences).astype(np.float32),
            )
            for sums in self.sides
        ]

"""Running averages of a chain, from which any pair can be scored later without its samples.

The factors can rotate without changing the model, so their plain means would blur. They are
averaged over short windows instead, and the sum of the windows' products is kept as one pair of
tables, cut to its strongest directions.
"""

from dataclasses import dataclass

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.models.bfm.chain import Chain, Side

WINDOW = 32
LAG = 8  # Sweeps between the samples whose differences give the posterior variance.


@dataclass(frozen=True)
class Posterior:
    """One side's posterior, a row per user or item."""

    factors: Floats
    terms: Floats  # The bias, the slopes and the log noise precision, as in `Layout`.
    variance: Floats  # What this row's uncertainty adds to the latent variance of a typical pair.


def _root(gram: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(values.clip(0))


class _Sums:
    def __init__(self, side: Side, rank: int) -> None:
        self.side, self.rank = side, rank
        counts = np.diff(side.data.starts)[:, None] + 1
        self.weights = np.sqrt(counts / counts.sum()).astype(np.float32)
        self.window = np.zeros_like(side.values)
        self.whole = np.zeros(side.values.shape, np.float64)
        self.factors = np.zeros((len(counts), 0), np.float32)
        self.earlier = side.values[:, : rank + 1].copy()
        self.variance = np.zeros(len(counts))

    def gram_root(self, table: Floats) -> Floats:
        weighted = table * self.weights
        return _root(parallel.cross(weighted, weighted))

    def partner_root(self, values: Floats) -> Floats:
        """A root of the second moment of what the other side's factors and bias multiply."""
        partners = values[:, : self.rank + 1].copy()
        partners[:, -1] = 1
        return self.gram_root(partners).astype(np.float32)

    def add_difference(self, other: "_Sums") -> None:
        now = self.side.values[:, : self.rank + 1].copy()
        moved = parallel.matmul(now - self.earlier, other.partner_root(other.side.values))
        self.variance += np.einsum("ij,ij->i", moved, moved) / 2
        self.earlier = now


class Average:
    """Call `add` after each of the chain's next `samples` sweeps."""

    def __init__(self, chain: Chain, samples: int) -> None:
        self.chain, self.samples, self.rank = chain, samples, chain.layout.rank
        self.sides = _Sums(chain.users, self.rank), _Sums(chain.items, self.rank)
        self.ends = np.linspace(0, samples, -(-samples // WINDOW) + 1).round()
        self.added = self.in_window = self.differences = 0
        self.noise_precision = 0.0
        self.cuts = np.zeros(chain.cuts.shape)
        self.coefficients = np.zeros(chain.users.prior.coefficients.shape)
        self.precisions = np.zeros(chain.users.prior.precisions.shape)

    def add(self) -> None:
        chain, (users, items) = self.chain, self.sides
        self.added += 1
        self.in_window += 1
        for sums in self.sides:
            sums.window += sums.side.values
        self.noise_precision += chain.noise_precision / self.samples
        self.cuts += chain.cuts / self.samples
        self.coefficients += chain.users.prior.coefficients / self.samples
        self.precisions += chain.users.prior.precisions / self.samples
        if self.added % min(LAG, self.samples) == 0:
            users.add_difference(items)
            items.add_difference(users)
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

    def posteriors(self) -> list[Posterior]:
        layout = self.chain.layout
        return [
            Posterior(
                sums.factors,
                (sums.whole[:, self.rank : layout.linear + layout.noise] / self.samples).astype(
                    "f4"
                ),
                (sums.variance / self.differences).astype(np.float32),
            )
            for sums in self.sides
        ]

"""The Markov chain: both sides' parameters, and the order in which they are redrawn."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels.lanes import LANES, aligned_zeros
from blendrec.kernels.normal import chances_above
from blendrec.models.bfm import cutpoints
from blendrec.models.bfm.inputs import Scale
from blendrec.models.bfm.prior import Basis, Prior
from blendrec.models.bfm.sweep import Given, Layout, Observed, sweep_rows
from blendrec.models.shared.ordinal import expectation

# For factors, the bias, slopes, log noise precisions and log gaps, on a latent scale near 1:
START_SPREADS = (0.25, 0.4, 0.05, 0.2, 0.2)  # The prior's deviation at the start.
RATES = (0.1, 0.05, 0.005, 0.02, 0.02)  # Each λ is Gamma(½, rate).

NO_FLOATS = np.empty(0, np.float32)


@dataclass
class SideState:
    data: Observed
    values: Floats
    prior: Prior
    blocks: Ints


def _start(
    data: Observed, basis: Basis, layout: Layout, log_gaps: Floats, rng: np.random.Generator
) -> SideState:
    """A side at its starting point, with weak hyperpriors for standardised ratings."""
    count = len(data.starts) - 1
    sizes = [layout.rank, 1, layout.slopes, layout.noise, len(log_gaps)]
    spreads, rates = np.repeat(START_SPREADS, sizes), np.repeat(RATES, sizes)
    means = np.concatenate([np.zeros(layout.linear + layout.noise), log_gaps])
    values = aligned_zeros(count, len(means))
    values[:, : len(means)] = means
    values[:, : layout.rank] = 0.1 * rng.standard_normal((count, layout.rank), np.float32)
    blocks = parallel.balanced(data.starts, max(16, count // 2048))
    return SideState(data, values, Prior(basis, means, spreads, rates), blocks)


class Chain:
    """Samples z = b_u + b_i + p_u·q_i + (s_u + s_i)·x_ui + noise.

    With `levels` = 0 the targets are z. Otherwise they number the interval that z fell in.
    """

    def __init__(
        self,
        data: tuple[Observed, Observed],
        bases: tuple[Basis, Basis],
        layout: Layout,
        levels: int,
        burn_in: int,
        seed: int,
        power: float = 1.0,
    ) -> None:
        self.layout, self.burn_in, self.power = layout, burn_in, power
        self.rng = np.random.default_rng(seed)
        self.count = int(data[0].starts[-1])
        self.noise_precision = 1.0
        self.sweeps = 0
        self.cuts = np.empty((0, 0), np.float32)
        self.fitted = np.zeros(self.count + LANES, np.float32)  # In the users' order.
        self.anchor, self.log_gaps, offset = 0, NO_FLOATS, 0.0
        if levels:
            offset = self._start_cutpoints(data[0], levels)
        self.users = _start(data[0], bases[0], layout, self.log_gaps[: layout.gaps], self.rng)
        self.items = _start(data[1], bases[1], layout, NO_FLOATS, self.rng)
        self.items.values[:, layout.rank] = offset
        self.items.prior.coefficients[0, layout.rank] = offset * len(self.items.values) ** 0.5

    def _start_cutpoints(self, data: Observed, levels: int) -> float:
        """Put the cutpoints at the levels' normal quantiles; return the mean that goes with it."""
        counts = np.bincount(data.targets[: self.count].astype(np.int32), minlength=levels) + 0.5
        quantiles = np.array([NormalDist().inv_cdf(p) for p in counts.cumsum()[:-1] / counts.sum()])
        self.anchor = 1 + int(np.abs(quantiles).argmin())
        self.log_gaps = np.log(np.diff(quantiles)).astype(np.float32)
        rows = len(data.starts) - 1 if self.layout.gaps else 1
        self.cuts = cutpoints.bounds_from_gaps(np.tile(self.log_gaps, (rows, 1)), self.anchor)
        information = counts / np.pad(np.diff(quantiles), 1, constant_values=1) ** 2
        self._reach = np.pad(3.5 / np.sqrt(information[:-1] + information[1:]), 1)
        return -quantiles[self.anchor - 1]

    def _key(self) -> int:
        return int(self.rng.integers(2**63))

    def _roots(self, side: SideState, rows: slice = slice(None)) -> Floats:
        if not self.layout.noise:
            return np.ones(len(side.values), np.float32)[rows]
        return np.exp(side.values[rows, self.layout.linear] / 2)

    def _personal_step(self) -> Callable[[int, int, Floats], None]:
        users, key = self.users, self._key()
        item_roots = self._roots(self.items) * np.float32(self.noise_precision**0.5)
        user_roots = np.empty(len(users.values), np.float32)
        gaps = slice(self.layout.width - self.layout.gaps, self.layout.width)

        def step(first: int, last: int, means: Floats) -> None:
            user_roots[first:last] = self._roots(users, slice(first, last))
            log_gaps = np.empty((last - first, self.layout.gaps), np.float32)
            cutpoints.step_personal(
                first,
                last,
                users.data,
                self.fitted,
                user_roots,
                item_roots,
                self.cuts,
                log_gaps,
                prior_means=means[:, gaps].copy(),
                prior_precisions=users.prior.precisions[gaps],
                anchor=self.anchor,
                parity=self.sweeps % 2,
                key=key,
            )
            users.values[first:last, gaps] = log_gaps

        return step

    def _shared_step(self) -> None:
        users, key, old = self.users, self._key(), self.cuts[0]
        new = np.empty_like(old)
        # Early steps reach further, as the start may be many posterior deviations off.
        reach = self._reach * (1 + 4 * max(0, 1 - self.sweeps / max(self.burn_in, 1)))
        cutpoints.propose(old, reach, self.anchor, int(self.rng.integers(2)), key, new)
        roots = self._roots(users), self._roots(self.items) * np.float32(self.noise_precision**0.5)
        gains = parallel.run(
            lambda a, b: cutpoints.shared_gains(a, b, users.data, self.fitted, *roots, old, new),
            users.blocks,
        )
        weak = np.ones_like(self.log_gaps)
        cutpoints.accept(old, new, np.sum(gains, axis=0), self.log_gaps, weak, key)

    def redraw(self, side: SideState, other: SideState) -> tuple[float, Floats]:
        """Redraw a side's rows. Returns the squared residuals and what its prior needs."""
        is_users, prior, key = side is self.users, side.prior, self._key()
        personal = self._personal_step() if is_users and self.layout.gaps else None
        fitted = self.fitted if is_users else NO_FLOATS

        def work(first: int, last: int) -> tuple[float, Floats]:
            means = prior.means(first, last)
            given = Given(
                other.values, means, prior.precisions, self.noise_precision, self.cuts, self.power
            )
            squares = sweep_rows(
                first, last, side.data, self.layout, side.values, given, key, fitted
            )
            if personal:
                personal(first, last, means)
            deviations = np.subtract(side.values[first:last, : means.shape[1]], means, out=means)
            return squares, prior.summarise(first, last, deviations)

        squares, summaries = zip(*parallel.run(work, side.blocks), strict=True)
        return sum(squares), np.stack(summaries).sum(axis=0, dtype=np.float64)

    def sweep(self) -> None:
        burning = self.sweeps < self.burn_in
        squares, summary = self.redraw(self.items, self.users)
        self.items.prior.draw(summary, self.rng)
        # The probit's scale is arbitrary. Freeing its noise during burn-in finds the scale that
        # suits the cutpoints far sooner than moving the cutpoints would.
        if burning or not len(self.cuts):
            rate = (0.01 + squares / self.noise_precision) / 2
            self.noise_precision = self.rng.gamma((1 + self.count) / 2) / rate
        _, summary = self.redraw(self.users, self.items)
        self.users.prior.draw(summary, self.rng)
        shared = len(self.log_gaps) and not self.layout.gaps
        if shared and (burning or self.sweeps % 4 == 0):
            self._shared_step()
        # Factors start as noise, and a free λ would shrink them away before they find the signal.
        if self.sweeps < self.burn_in / 2:
            for side in self.users, self.items:
                side.prior.precisions[: self.layout.rank] = START_SPREADS[0] ** -2
        self.sweeps += 1

    def training_error(self, scale: Scale) -> float:
        """The current sample's RMSE on a few thousand training ratings, for the learning curve."""
        at = np.arange(0, self.count, 1 + self.count // 4096)
        means, targets = self.fitted[at], self.users.data.targets[at]
        if not len(scale.levels):
            return scale.spread * float(np.sqrt(np.mean((means - targets) ** 2)))
        users = np.searchsorted(self.users.data.starts, at, side="right") - 1
        roots = (
            self._roots(self.users)[users] * self._roots(self.items)[self.users.data.partners[at]]
        )
        cuts = self.cuts[users % len(self.cuts), 1:-1].T
        above = chances_above(means, self.noise_precision**-0.5 / roots, cuts)
        errors = expectation(scale.levels, above) - scale.levels[targets.astype(int)]
        return float(np.sqrt(np.mean(errors**2)))

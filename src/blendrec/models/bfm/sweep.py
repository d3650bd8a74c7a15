"""The Gibbs update of one side's rows, given the other side.

Both sides keep one row of parameters per user or item, in the order of `Layout`. A row's update
copies its partners' parameters into a small transposed block, and then draws each of its own
coordinates from its Gaussian conditional, with the residuals in cache throughout.
"""

import math
from typing import NamedTuple

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels import inline, kernel
from blendrec.kernels.draws import stream, uniform
from blendrec.kernels.lanes import (
    LANES,
    gather_columns,
    keep_first,
    load,
    splat,
    sqrt,
    store,
    total,
    uniforms,
)
from blendrec.kernels.normal import exp, quantile, truncated

RELAXATION = -0.8  # Adler's over-relaxation: overshoot each conditional mean, to mix faster.


class Layout(NamedTuple):
    """Columns: `rank` factors, the bias, `slopes`, a log noise precision, and log cutpoint gaps."""

    rank: int
    slopes: int
    noise: int  # 0 or 1
    gaps: int  # Users only.

    @property
    def linear(self) -> int:
        """How many leading columns enter the mean."""
        return self.rank + 1 + self.slopes

    @property
    def width(self) -> int:
        return self.linear + self.noise + self.gaps


class Observed(NamedTuple):
    """One side's ratings by row. Every array with an entry per rating is padded by `LANES`."""

    starts: Ints
    partners: Ints
    targets: Floats  # Standardised ratings, or for probit the numbers of their levels.
    features: Floats  # Pair features × ratings.
    is_users: bool


class Given(NamedTuple):
    """What a block of rows is drawn under."""

    other: Floats  # The other side's rows.
    prior_means: Floats  # From the block's first row.
    prior_precisions: Floats
    noise_precision: float
    cuts: Floats  # The probit's bounds of the levels, in one row or one per user; else empty.
    power: float  # The terms of the mean are drawn under the likelihood raised to this.


@inline
def _step_log_precision(
    value: float, count: int, squares: float, mean: float, precision: float, key: int
) -> float:
    """Metropolis steps for a row's log precision; `squares` are weighted as if it were zero."""
    reach = 4.0 / math.sqrt(precision + 0.5 * count)
    for step in range(2):
        new = value + reach * (2 * uniform(key, 2 * step) - 1)
        gain = count * (new - value) - squares * (math.exp(new) - math.exp(value))
        gain -= precision * ((new - mean) ** 2 - (value - mean) ** 2)
        if 2 * math.log(uniform(key, 2 * step + 1)) < gain:
            value = new
    return value


@kernel
def sweep_rows(
    first: int,
    last: int,
    data: Observed,
    layout: Layout,
    own: Floats,
    given: Given,
    key: int,
    fitted: Floats,
) -> float:
    """Redraw `own[first:last]`, and return the weighted sum of their squared residuals.

    A probit's latent values are drawn afresh. If `fitted` is not empty, it receives each rating's
    new mean. tests/bfm/test_sweep.py has the same steps in plain NumPy.
    """
    starts, partners, targets, features, is_users = data
    other, prior_means, prior_precisions, noise_precision, cuts, power = given
    rank, linear = layout.rank, layout.rank + 1 + layout.slopes
    gathered = (linear + layout.noise + LANES - 1) // LANES * LANES
    longest = 0
    for row in range(first, last):
        longest = max(longest, starts[row + 1] - starts[row])
    block = np.empty((gathered + 3) * (longest + 2 * LANES) + gathered + 3 * LANES, np.float32)
    normals = -np.int64(block.ctypes.data) % (4 * LANES) // 4
    bounds = normals + gathered
    base = bounds + 2 * LANES
    keep, refresh = np.float32(RELAXATION), np.float32(math.sqrt(1 - RELAXATION**2))
    trust = np.float32(power)
    squares = 0.0

    for row in range(first, last):
        begin, count = starts[row], starts[row + 1] - starts[row]
        length = (count + LANES - 1) // LANES * LANES
        stride = length | LANES  # An odd number of cache lines, so that rows do not collide.
        weights = base + gathered * stride
        residuals, latents = weights + stride, weights + 2 * stride
        row_key = stream(key, row)

        for at in range(0, length, LANES):
            here, entry = base + at, begin + at
            for column in range(0, gathered, LANES):
                offset = here + column * stride
                gather_columns(
                    other, other.shape[1], column, partners, entry, block, offset, stride
                )
            mean, odd = own[row, rank] + load(block, here + rank * stride), splat(0)
            for factor in range(rank):
                mean, odd = odd + own[row, factor] * load(block, here + factor * stride), mean
            mean += odd
            store(block, here + rank * stride, 1)
            for column in range(rank + 1, linear):
                feature = load(features, (column - rank - 1) * features.shape[1] + entry)
                mean += feature * (own[row, column] + load(block, here + column * stride))
                store(block, here + column * stride, feature)

            weight = splat(noise_precision)
            if layout.noise:
                weight *= exp(own[row, linear] + load(block, here + linear * stride))
            latent = load(targets, entry)
            if len(cuts):
                for lane in range(LANES):
                    user = row if is_users else partners[entry + lane]
                    owner = np.uint32(user if len(cuts) > 1 else 0)
                    level = np.uint32(np.int32(targets[np.uint64(entry + lane)]))
                    block[np.uint64(bounds + lane)] = cuts[owner, level]
                    block[np.uint64(bounds + LANES + lane)] = cuts[owner, level + np.uint32(1)]
                root = sqrt(weight)
                low = (load(block, bounds) - mean) * root
                high = (load(block, bounds + LANES) - mean) * root
                latent = mean + truncated(low, high, uniforms(row_key, gathered + at)) / root
            store(block, weights + at, keep_first(weight, count - at))
            store(block, residuals + at, latent - mean)
            store(block, latents + at, latent)

        for at in range(0, linear, LANES):
            store(block, normals + at, quantile(uniforms(row_key, at)))
        # One pass applies the previous coordinate's change and sums for the next one.
        change, previous = np.float32(0), base
        for column in range(linear):
            current = base + column * stride
            pull, curvature = splat(0), splat(0)
            for at in range(0, length, LANES):
                residual = load(block, residuals + at) - change * load(block, previous + at)
                store(block, residuals + at, residual)
                value = load(block, current + at)
                weighted = value * load(block, weights + at)
                pull += weighted * residual
                curvature += weighted * value
            prior = prior_precisions[column]
            variance = np.float32(1) / (trust * total(curvature) + prior)
            away = prior * (prior_means[row - first, column] - own[row, column])
            jitter = refresh * np.sqrt(variance) * block[normals + column]
            change = (trust * total(pull) + away) * (variance - keep * variance) + jitter
            own[row, column] += change
            previous = current

        spread = splat(0)
        for at in range(0, length, LANES):
            residual = load(block, residuals + at) - change * load(block, previous + at)
            spread += residual * residual * load(block, weights + at)
            store(block, latents + at, load(block, latents + at) - residual)
        if len(fitted):
            for at in range(count):
                fitted[np.uint64(begin + at)] = block[np.uint64(latents + at)]
        row_squares = np.float64(total(spread))
        if layout.noise:
            row_squares *= math.exp(-own[row, linear])
            own[row, linear] = _step_log_precision(
                np.float64(own[row, linear]),
                count,
                row_squares,
                prior_means[row - first, linear],
                prior_precisions[linear],
                stream(~key, row),
            )
            row_squares *= math.exp(own[row, linear])
        squares += row_squares
    return squares

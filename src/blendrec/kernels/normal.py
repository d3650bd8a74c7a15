"""exp, log and the normal distribution on 16 lanes at once, to about six digits.

Each is a polynomial that is interpolated at import from the standard library's exact function.
`chances_above` is for whole arrays, outside kernels.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.polynomial import chebyshev
lazy from scipy.special import ndtr

from blendrec.arrays import Floats
from blendrec.kernels import inline
from blendrec.kernels.lanes import Lanes, exponent, if_less, power_of_two, splat, sqrt

FAR = 12.0
"""Standard deviations past which a tail's probability, 2e-33, is treated as constant."""


def _polynomial(
    exact: Callable[[float], float], low: float, high: float, degree: int
) -> Callable[[Lanes], Lanes]:
    middle, half = (low + high) / 2, (high - low) / 2
    series = chebyshev.chebinterpolate(np.vectorize(lambda x: exact(middle + half * x)), degree)
    terms = chebyshev.cheb2poly(series)[::-1].astype(np.float32)

    @inline
    def evaluate(x: Lanes) -> Lanes:
        x = (x - middle) * (1 / half)
        value = splat(terms[0])
        for power in range(1, degree + 1):
            value = value * x + terms[power]
        return value

    return evaluate


def _scaled_tail(t: float) -> float:
    x = 3 / t - 3
    return math.erfc(x / math.sqrt(2)) / 2 * math.exp(x * x / 2) / t


def _quantile_excess(t: float) -> float:
    s = 1 / t - 1
    return s + NormalDist().inv_cdf(math.exp(-s * s / 2))


_exp2 = _polynomial(lambda x: 2**x, 0, 1, 5)
_log = _polynomial(math.log, 1, 2, 8)
_tail = _polynomial(_scaled_tail, 3 / (3 + FAR), 1, 8)
_excess = _polynomial(_quantile_excess, 1 / 14, 1 / (1 + math.sqrt(2 * math.log(2))), 8)


@inline
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return if_less(x, low, low, if_less(high, x, high, x))


@inline
def exp(x: Lanes) -> Lanes:
    x = clip(x * (1 / math.log(2)), -120.0, 120.0)
    whole = power_of_two(x)
    return whole * _exp2(x - exponent(whole))


@inline
def log(x: Lanes) -> Lanes:
    """The logarithm of `max(x, 1e-36)`."""
    x = if_less(x, 1e-36, 1e-36, x)
    whole = exponent(x)
    return whole * math.log(2) + _log(x * power_of_two(0.0 - whole))


@inline
def cdf(x: Lanes) -> Lanes:
    """Φ(x), with its relative accuracy kept in the lower tail."""
    size = clip(if_less(x, 0.0, 0.0 - x, x), 0.0, FAR)
    t = 3.0 / (3.0 + size)
    tail = t * _tail(t) * exp(-0.5 * size * size)
    return if_less(x, 0.0, tail, 1.0 - tail)


@inline
def quantile(p: Lanes) -> Lanes:
    """Φ⁻¹(p)."""
    s = sqrt(-2.0 * log(if_less(p, 0.5, p, 1.0 - p)))
    lower = _excess(1.0 / (1.0 + s)) - s
    return if_less(p, 0.5, lower, 0.0 - lower)


@inline
def _mirrored(low: Lanes, high: Lanes) -> tuple[Lanes, Lanes]:
    """The interval, or its mirror image if that lies further down, where Φ is accurate."""
    middle = low + high
    return if_less(0.0, middle, 0.0 - high, low), if_less(0.0, middle, 0.0 - low, high)


@inline
def log_mass(low: Lanes, high: Lanes) -> Lanes:
    """log(Φ(high) − Φ(low))."""
    below, above = _mirrored(low, high)
    return log(cdf(above) - cdf(below))


@inline
def truncated(low: Lanes, high: Lanes, uniform: Lanes) -> Lanes:
    """A standard normal draw between `low` and `high`."""
    below, above = _mirrored(low, high)
    start = cdf(below)
    draw = clip(quantile(start + uniform * (cdf(above) - start)), below, above)
    return if_less(0.0, low + high, 0.0 - draw, draw)


def chances_above(mean: Floats, spread: Floats | float, cuts: Floats) -> Floats:
    """The chance that a normal value exceeds each cutpoint: cutpoints × pairs, like `cuts`."""
    return ndtr((mean - cuts) / spread)

"""The vector helpers against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import special, stats

from blendrec.kernels import draws, kernel, lanes, normal
from blendrec.kernels.lanes import LANES, load, store


@kernel
def functions(x, y, z, out):
    for at in range(0, len(x), LANES):
        a, b, c, n = load(x, at), load(y, at), load(z, at), len(x)
        store(out, at, normal.exp(a))
        store(out, n + at, normal.log(c))
        store(out, 2 * n + at, normal.cdf(a))
        store(out, 3 * n + at, normal.quantile(c))
        store(out, 4 * n + at, normal.log_mass(a, b))
        store(out, 5 * n + at, normal.truncated(a, b, lanes.uniforms(7, at)))
        store(out, 6 * n + at, lanes.uniforms(7, at))
        for lane in range(LANES):
            out[7, at + lane] = draws.uniform(7, at + lane)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    low = rng.uniform(-10, 9, 4096).astype("f4")
    high = low + rng.uniform(0.05, 2, 4096).astype("f4")
    chances = np.append(np.geomspace(1e-30, 0.5, 2048), rng.uniform(size=2048)).astype("f4")
    out = np.empty((8, 4096), "f4")
    functions(low, high, chances, out)
    return low.astype("f8"), high.astype("f8"), chances.astype("f8"), out


def test_functions_match_scipy(table):
    low, high, chances, out = table
    np.testing.assert_allclose(out[0], np.exp(low), rtol=2e-5)
    np.testing.assert_allclose(out[1], np.log(chances), atol=2e-5)
    np.testing.assert_allclose(out[2], special.ndtr(low), rtol=5e-5)
    np.testing.assert_allclose(out[3], special.ndtri(chances), atol=2e-5)
    mass = np.where(low > 0, -np.diff(special.ndtr([-low, -high]), axis=0)[0], 0)
    mass += np.where(low > 0, 0, special.ndtr(high) - special.ndtr(low))
    np.testing.assert_allclose(out[4], np.log(mass), atol=3e-4)


def test_truncated_draws_are_right_in_both_tails(table):
    low, high, _, out = table
    assert np.all((low <= out[5]) & (out[5] <= high))
    assert stats.kstest(stats.truncnorm.cdf(out[5], low, high), "uniform").pvalue > 0.01


def test_vector_and_scalar_streams_agree(table):
    out = table[-1]
    np.testing.assert_array_equal(out[6], out[7])
    assert stats.kstest(out[6], "uniform").pvalue > 0.01


@kernel
def gather(table, rows, out):
    lanes.gather_columns(table, table.shape[1], LANES, rows, 3, out, 0, out.shape[1])
    return lanes.total(lanes.keep_first(load(out, 0), 5))


def test_gather_transposes():
    rng = np.random.default_rng(1)
    table, rows = rng.standard_normal((40, 32), "f4"), rng.integers(40, size=19, dtype="i4")
    out = np.zeros((16, 16), "f4")
    assert gather(table, rows, out) == pytest.approx(table[rows[3:8], 16].sum(), abs=1e-5)
    np.testing.assert_array_equal(out, table[rows[3:], 16:].T)

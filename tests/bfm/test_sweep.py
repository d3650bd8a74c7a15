"""The sweep kernel against its twin in plain NumPy, on the same random numbers."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from small_ratings import as_ratings, small_matrix

from blendrec.kernels.draws import stream, uniform
from blendrec.kernels.lanes import LANES, aligned_zeros, padded
from blendrec.models.bfm.inputs import Scale, observe
from blendrec.models.bfm.sweep import RELAXATION, Given, Layout, sweep_rows

KEY = 12345


def uniforms(key, row, counters):
    row_key = np.uint64(stream(key, row))
    return np.array([uniform(row_key, counter) for counter in counters], float)


def latent_values(levels, cuts, mean, weights, draws):
    """Normal values about `mean`, each between the bounds of its level."""
    root, at = np.sqrt(weights), np.arange(len(levels))
    low, high = ((cuts[at, levels + end] - mean) * root for end in (0, 1))
    draws = np.where(low + high > 0, 1 - draws, draws)  # The kernel works in the lower tail.
    return mean + ndtri(ndtr(low) + draws * (ndtr(high) - ndtr(low))) / root


def step_log_precision(value, count, squares, mean, precision, draws):
    def log_density(x):
        return (count * x - squares * np.exp(x) - precision * (x - mean) ** 2) / 2

    for move, test in draws.reshape(2, 2):
        new = value + 4 / np.sqrt(precision + count / 2) * (2 * move - 1)
        if np.log(test) < log_density(new) - log_density(value):
            value = new
    return value


def sweep_in_numpy(data, layout, own, given):
    """The new rows, each rating's new mean, and the weighted sum of squared residuals."""
    own, fitted, total = own.astype(float), [], 0
    rank, linear = layout.rank, layout.linear
    for row, values in enumerate(own):
        entries = slice(*data.starts[row : row + 2])
        partners, targets = data.partners[entries], data.targets[entries].astype(float)
        other, features = given.other[partners], data.features[:, entries].T
        design = np.column_stack([other[:, :rank], np.ones(len(other)), features])
        offset = other[:, rank] + (other[:, rank + 1 : linear] * features).sum(axis=1)
        weights = np.full(len(other), given.noise_precision)
        if layout.noise:
            weights *= np.exp(values[linear] + other[:, linear])
        mean = offset + design @ values[:linear]
        if len(given.cuts):
            users = np.full(len(other), row) if data.is_users else partners
            draws = uniforms(KEY, row, padded(linear + layout.noise) + np.arange(len(other)))
            cuts = given.cuts[users % len(given.cuts)]
            targets = latent_values(targets.astype(int), cuts, mean, weights, draws)

        residuals, normals = targets - mean, ndtri(uniforms(KEY, row, range(linear)))
        for at, column in enumerate(design.T):
            prior, prior_mean = given.prior_precisions[at], given.prior_means[row, at]
            variance = 1 / (given.power * weights @ column**2 + prior)
            pull = given.power * weights @ (column * residuals) + prior * (prior_mean - values[at])
            change = (1 - RELAXATION) * variance * pull
            change += np.sqrt((1 - RELAXATION**2) * variance) * normals[at]
            values[at] += change
            residuals -= change * column

        fitted.append(targets - residuals)
        squares = weights @ residuals**2
        if layout.noise:
            squares /= np.exp(values[linear])
            prior = given.prior_means[row, linear], given.prior_precisions[linear]
            draws = uniforms(~KEY, row, range(4))
            values[linear] = step_log_precision(values[linear], len(other), squares, *prior, draws)
            squares *= np.exp(values[linear])
        total += squares
    return own, np.concatenate(fitted), total


@pytest.mark.parametrize("is_users", [True, False])
@pytest.mark.parametrize("layout", [Layout(3, 0, 0, 0), Layout(17, 2, 1, 0)])
@pytest.mark.parametrize("cut_rows", [0, 1, 70], ids=["gaussian", "probit", "personal cutpoints"])
def test_the_kernel_draws_what_numpy_draws(is_users, layout, cut_rows):
    rng, ratings = np.random.default_rng(0), as_ratings(small_matrix(70, 40))

    def normal(*shape):
        return 0.3 * rng.standard_normal(shape, np.float32)

    def rows(count):
        values = aligned_zeros(count, layout.width)
        values[:, : layout.width] = normal(count, layout.width)
        return values

    scale = Scale(3.0, 1.0, np.arange(1, 6 if cut_rows else 1, dtype=np.float32))
    data = observe(ratings, scale, normal(layout.slopes, len(ratings)), is_users)
    own, other = (rows(70), rows(40)) if is_users else (rows(40), rows(70))
    cuts = np.float32([-1e3, -1.5, -0.5, 0.5, 1.5, 1e3]) + normal(cut_rows, 1)
    precisions = rng.uniform(1, 9, layout.width).astype(np.float32)
    given = Given(other, normal(len(own), layout.width), precisions, 1.3, cuts, 0.9)
    expected = sweep_in_numpy(data, layout, own, given)

    fitted = np.zeros(len(ratings) + LANES, np.float32)
    squares = sweep_rows(0, len(own), data, layout, own, given, KEY, fitted)
    np.testing.assert_allclose(own, expected[0], atol=1e-3)
    np.testing.assert_allclose(fitted[: len(ratings)], expected[1], atol=2e-3)
    assert squares == pytest.approx(expected[2], rel=1e-4)

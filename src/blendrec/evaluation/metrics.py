"""Errors of rating predictions, and how sure they are."""

from collections.abc import Mapping
from statistics import NormalDist

import numpy as np

from blendrec.arrays import Floats, Ints

Z_95 = NormalDist().inv_cdf(0.975)
Z_90 = NormalDist().inv_cdf(0.95)
FEWEST_USERS = 10
PRIOR_ROWS = 10  # The weight of leaving a deviation as it is, in ratings.


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(errors, dtype=np.float64))))


def error_shares(errors: Floats, users: Ints) -> Floats:
    """Each sampled unit's share of the RMSE's sampling error, by the delta method.

    One user's errors are correlated, so users are the units, unless there are too few.
    """
    squares = np.square(errors, dtype=np.float64)
    by_row = (squares - squares.mean()) / (2 * len(errors) * (rmse(errors) or 1))
    by_user = np.bincount(users, by_row)
    return by_user if len(by_user) >= FEWEST_USERS else by_row


def margin(errors: Floats, users: Ints, rival: Floats | None = None) -> float:
    """Half a 95% interval of the RMSE or, with a rival's errors, of the paired difference."""
    shares = error_shares(errors, users) - (0 if rival is None else error_shares(rival, users))
    return Z_95 * float(np.linalg.norm(shares))


def coverage(errors: Floats, deviations: Floats) -> float:
    """The share of ratings within the 90% interval, prediction ± 1.645·std."""
    return float(np.mean(np.abs(errors) <= Z_90 * deviations))


def std_scale(errors: Floats, deviations: Floats) -> float:
    """The least factor on `deviations` at which they match the errors and intervals cover 90%."""
    usable = deviations > 0
    sizes = np.abs(errors[usable]) / deviations[usable]
    if not len(sizes):
        return 1.0
    scale = max(rmse(errors) / rmse(deviations), float(np.quantile(sizes, 0.9)) / Z_90)
    return (len(sizes) * scale + PRIOR_ROWS) / (len(sizes) + PRIOR_ROWS)


def reliability(
    columns: Mapping[str, Floats], ratings: Floats, bins: int = 10
) -> tuple[Floats, Floats, Ints]:
    """Level probabilities in bins of equal width: mean forecast, observed share and count."""
    sums = np.zeros((3, bins))
    for name in (name for name in columns if name.startswith("p_")):
        chances = np.asarray(columns[name])
        happened = ratings.astype(np.float32) == np.float32(name.removeprefix("p_"))
        where = (chances * bins).astype(int).clip(0, bins - 1)
        sums += [np.bincount(where, weights, bins) for weights in (chances, happened, None)]
    forecast, observed, counts = sums[:, sums[2] > 0]
    return forecast / counts, observed / counts, counts.astype(int)


def calibration_error(columns: Mapping[str, Floats], ratings: Floats) -> float:
    """The mean gap between forecast and observed shares; NaN without level probabilities."""
    forecast, observed, counts = reliability(columns, ratings)
    return float(np.average(np.abs(forecast - observed), weights=counts)) if len(counts) else np.nan

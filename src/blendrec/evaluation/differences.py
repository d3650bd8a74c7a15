"""Paired differences between every two models, with 95% intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.data.ids import numbered
from blendrec.evaluation.metrics import Z_95, error_shares, rmse

MOST_MODELS = 300  # The best ones. Their pairs grow with the square.
COLUMNS = ["model", "other", "measure", "gain", "gain_low", "gain_high", "rows"]


class Scores(NamedTuple):
    table: pd.DataFrame  # A row per model.
    differences: pd.DataFrame  # A row per two models, the better one first.


class _Measured(NamedTuple):
    merit: float  # Higher is better.
    shares: Floats  # Of its sampling error, by user.


def _table(measured: Mapping[str, _Measured], measure: str, rows: str) -> pd.DataFrame:
    names = np.array(sorted(measured, key=lambda name: -measured[name].merit)[:MOST_MODELS])
    if len(names) < 2:
        return pd.DataFrame(columns=COLUMNS)
    merits = np.array([measured[name].merit for name in names])
    shares = np.array([measured[name].shares for name in names])
    products = shares @ shares.T
    better, worse = np.triu_indices(len(names), 1)
    variances = products[better, better] + products[worse, worse] - 2 * products[better, worse]
    gain, half = merits[better] - merits[worse], Z_95 * np.sqrt(variances.clip(0))
    columns = names[better], names[worse], measure, gain, gain - half, gain + half, rows
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def rmse_differences(
    best_first: Sequence[str],
    predictions: Mapping[str, pd.DataFrame],
    truth: pd.DataFrame,
    rows: str,
) -> pd.DataFrame:
    """Of these models, whose predictions are known to line up with the truth."""
    users, measured = numbered(truth["user"]), {}
    for name in best_first[:MOST_MODELS]:
        errors = predictions[name]["prediction"].to_numpy() - truth["rating"].to_numpy()
        measured[name] = _Measured(-rmse(errors), error_shares(errors, users))
    return _table(measured, "rmse", rows)


def ndcg_differences(by_user: Mapping[str, Floats], rows: str) -> pd.DataFrame:
    """From each order's nDCG for the same users. One user gives no interval."""
    measured = {
        name: _Measured(own.mean(), (own - own.mean()) / np.sqrt(len(own) * (len(own) - 1)))
        for name, own in by_user.items()
        if len(own) > 1
    }
    return _table(measured, "ndcg", rows)

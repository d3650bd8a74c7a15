"""What the report works out from held-out predictions, beyond the leaderboard."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Ints

MOST_MODELS = 25  # Whose predictions are read.
MOST_PAIRED = 12
MOST_ROWS = 1_000_000  # For the correlations.
ACTIVITY_QUANTILES = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95)


def featured(ranked: Sequence[str], members: Sequence[str], most: int = MOST_MODELS) -> list[str]:
    """The blend's members and then the best of the rest, in the order of `ranked`."""
    chosen = sorted(ranked, key=lambda name: name not in members)[:most]
    return [name for name in ranked if name in chosen]


def thinned(errors: Floats) -> Floats:
    return errors[:: -(-len(errors) // MOST_ROWS)].copy()


def correlations(errors: Mapping[str, Floats]) -> pd.DataFrame:
    """Pearson's r between models' errors; NaN where a model's error never varies."""
    return pd.DataFrame(errors).corr()


def gain_matrix(differences: pd.DataFrame) -> dict[str, dict[str, tuple[float, float]]]:
    """Among the best few models: by each, its gain over each worse one, and the gain's margin."""
    best = differences[["model", "other"]].stack().unique()[:MOST_PAIRED]
    matrix: dict[str, dict[str, tuple[float, float]]] = {name: {} for name in best}
    for row in differences[differences["other"].isin(best)].itertuples():
        matrix[row.model][row.other] = row.gain, row.gain_high - row.gain
    return matrix


class Activity:
    """Held-out rows in groups, by how many training ratings their user or item has."""

    def __init__(self, support: Ints) -> None:
        rated = support[support > 0]
        lows = np.quantile(rated, ACTIVITY_QUANTILES, method="lower") if len(rated) else rated
        self.groups = np.searchsorted(np.unique(lows), support, side="right")
        self.table = pd.Series(support).groupby(self.groups).agg(["min", "max", "count"])

    def rmse(self, errors: Floats) -> pd.Series:
        return pd.Series(np.square(errors, dtype=np.float64)).groupby(self.groups).mean() ** 0.5


def observed_means(predicted: Floats, ratings: Floats) -> tuple[Floats, Floats]:
    """The mean prediction and the mean rating, in each tenth of the predictions."""
    tenths = np.searchsorted(np.quantile(predicted, np.arange(1, 10) / 10), predicted)
    means = pd.DataFrame({"predicted": predicted, "rating": ratings}).groupby(tenths).mean()
    return means["predicted"].to_numpy(), means["rating"].to_numpy()

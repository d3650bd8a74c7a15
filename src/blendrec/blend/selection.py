"""Forward selection of a linear blend's members, scored on rows that no choice has seen.

Each step adds the member that most lowers the cross-validated error. That error flatters the
choice, so the whole search is run again inside each fold of an outer cross-validation.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.blend.base import BlendSettings
from blendrec.blend.fitting import held_out_rows
from blendrec.data.predictions import Members, predictions
from blendrec.evaluation.metrics import rmse

JITTER = 1e-10  # Per row and unit of variance, so that equal or constant members can be solved.


class Search(NamedTuple):
    order: list[int]  # The columns that were added.
    errors: list[float]  # After each step, the cross-validated RMSE that chose it.
    weights: Floats  # Steps × all columns but the last, fitted on all the rows searched.

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors))


def _solve(grams: Floats, sets: Ints) -> Floats:
    """Least squares of the last column on each set of columns, for each Gram matrix."""
    design = grams[:, sets[:, :, None], sets[:, None, :]]
    design += JITTER * grams[:, :1, :1, None] * np.eye(sets.shape[1])
    return np.linalg.solve(design, grams[:, sets, -1:])[..., 0]


def _search(table: Floats, steps: int, settings: BlendSettings) -> Search:
    """The table's columns are a constant, the members, and the ratings."""
    folds = held_out_rows(len(table), settings.model_copy(update={"repeats": 1}))
    held = np.array([parallel.cross(part, part) for part in (table[rows] for rows in folds)])
    whole = held.sum(axis=0, keepdims=True)
    rest = whole - held if len(held) > 1 else whole
    found, left = Search([], [], np.zeros((steps, len(held[0]) - 1))), [*range(1, len(held[0]) - 1)]
    for step in range(steps):
        sets = np.array([[0, *found.order, column] for column in left])
        weights = _solve(rest, sets)
        fitted = np.einsum("fsjk,fsk->fsj", held[:, sets[:, :, None], sets[:, None, :]], weights)
        squares = held[:, -1, -1].sum() + (weights * (fitted - 2 * held[:, sets, -1])).sum((0, 2))
        best = int(squares.argmin())
        found.order.append(left.pop(best))
        found.errors.append(np.sqrt(max(squares[best], 0) / len(table)))
        found.weights[step, sets[best]] = _solve(whole, sets[best, None])[0, 0]
    return found


def forward_selection(
    members: Members, ratings: Floats, settings: BlendSettings, most: int
) -> pd.DataFrame:
    """A row per step, and an `auto` row for which the search also chose where to stop."""
    names, steps = ["", *members], min(most, len(members))
    centre, unit = ratings.mean(dtype=np.float64), ratings.std(dtype=np.float64) or 1.0
    table = (np.column_stack([ratings, predictions(members), ratings]) - centre) / unit
    table[:, 0] = 1
    final, scores, agreed = _search(table, steps, settings), [], []
    for held in held_out_rows(len(ratings), settings):
        rest = table[~held]
        own = _search(rest, steps, settings)
        predicted = (own.weights @ table[held, :-1].T).clip(rest[:, -1].min(), rest[:, -1].max())
        errors = [unit * rmse(row - table[held, -1]) for row in predicted]
        scores.append([*errors, errors[own.best]])
        agreed.append([x in own.order[: step + 1] for step, x in enumerate(final.order)])
    added = [names[column] for column in final.order]
    return pd.DataFrame(
        {
            "step": [*map(str, range(1, steps + 1)), "auto"],
            "added": [*added, " ".join(added[: final.best + 1])],
            "rmse": [rmse(step) for step in np.transpose(scores)],
            "rmse_std": np.std(scores, axis=0, ddof=1),
            "agreement": [*np.mean(agreed, axis=0), np.nan],
            "search_rmse": unit * np.array([*final.errors, min(final.errors)]),
        }
    )

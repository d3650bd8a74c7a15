"""Linear blends with penalised slopes. The penalties are scaled as in scikit-learn."""

import numpy as np
lazy from sklearn import linear_model

from blendrec.arrays import Floats
from blendrec.blend.base import BlendSettings
from blendrec.blend.linear import Linear


class Ridge(Linear):
    """Minimises Σ e² + α Σ w²."""

    @classmethod
    def solve(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Floats:
        gram = table.T @ table + settings.ridge.alpha * np.eye(table.shape[1])
        return np.linalg.lstsq(gram, table.T @ ratings, rcond=None)[0]


class Lasso(Linear):
    """Minimises Σ e² / 2n + α Σ |w|."""

    @classmethod
    def solve(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Floats:
        # Members are nearly collinear, so the descent needs many steps, which are cheap.
        solver = linear_model.Lasso(
            settings.lasso.alpha, fit_intercept=False, precompute=True, max_iter=10**6, tol=1e-7
        )
        return solver.fit(table, ratings).coef_

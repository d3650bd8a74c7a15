"""The blend of ratings as a scikit-learn estimator."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from blendrec import parallel
from blendrec.api.tables import StepsOnTables, Tables
from blendrec.arrays import Floats
from blendrec.blend.ensemble import Ensemble
from blendrec.config import Sections
from blendrec.data.dataset import Dataset
from blendrec.errors import BlendrecError
from blendrec.models.predictor import in_blocks
from blendrec.reading.conventions import UNKNOWN, Conventions
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.pair_forms import pair_table
from blendrec.serving.requests import read_request
from blendrec.settings import merged, nested

TARGET = "scikit-learn's y"


def _flat(config: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{above}{key}__")
        else:
            yield f"{above}{key}", value


def _rows(X: Any, conventions: Conventions) -> pd.DataFrame:
    """An array's columns are the user, the item and perhaps the time."""
    table = pair_table(conventions, X)
    if not isinstance(table, pd.DataFrame):
        raise BlendrecError("X is a DataFrame or an array. For a file, call `blendrec.fit`.")
    if list(table.columns) != list(range(table.shape[1])) and isinstance(X, pd.DataFrame):
        return table
    if table.shape[1] > 3:
        raise BlendrecError("X has more than a user, an item and a time. Name its columns.")
    return table.rename(columns={0: "user", 1: "item", 2: "timestamp"})


class Regressor(RegressorMixin, BaseEstimator):
    """Predicts ratings from pairs of ids. It fits no rankers, and makes no lists.

    Any config key is a parameter, with `__` between its parts, as in `models__als__rank`.

    Args:
        config: As for `blendrec.fit`, and so are `preset`, `items`, `users` and `cores`.

    >>> regressor = blendrec.Regressor({"blend": {"members": ["biases"]}})
    >>> regressor = regressor.set_params(models__biases__user_shrinkage=10)
    >>> regressor.fit(ratings[["user", "item"]], ratings["rating"]).predict([(1, 10)]).shape
    (1,)
    """

    def __init__(
        self,
        config: Mapping[str, Any] | None = None,
        *,
        preset: str | None = None,
        items: Tables = None,
        users: Tables = None,
        cores: int | None = None,
    ) -> None:
        self.config = config
        self.preset = preset
        self.items = items
        self.users = users
        self.cores = cores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep=False) | (dict(_flat(self.config or {})) if deep else {})

    def set_params(self, **params: Any) -> Self:
        sections = Sections.model_fields
        keys = {name: own for name, own in params.items() if name.partition("__")[0] in sections}
        super().set_params(**{name: own for name, own in params.items() if name not in keys})
        if keys:
            self.config = merged(self.config or {}, nested(keys, "__"))
        return self

    def fit(self, X: pd.DataFrame | ArrayLike, y: ArrayLike) -> Self:
        """`X` has users, items and perhaps times: by name in a DataFrame, or else in this order."""
        check_consistent_length(X, y)
        ratings = _rows(X, UNKNOWN).assign(**{TARGET: column_or_1d(y, dtype=np.float64)})
        reading = {"rating_column": TARGET, "layout": "long", "values_are_ratings": True}
        config = merged(self.config or {}, {"data": {"format": reading}})
        more = {name: getattr(self, name) for name in ("preset", "items", "users", "cores")}
        steps = StepsOnTables(ratings, config, **more)
        steps.warn_of_unused()
        wanted = {
            "ensemble": steps.ensemble("test"),
            "data": steps.training_rows("test") | {"tables": steps.tables()},
            "blend": steps.fit_blend()["fitted"],
            "summary": steps.read_ratings()["summary"],
        }
        found = steps.compute(wanted, steps.config.blend.members)
        ids = Dataset.of(**found["data"]).listed
        conventions = Conventions(**found["summary"]["conventions"])
        self.catalogue_ = Catalogue(ids["user"], ids["item"], None, conventions)
        self.ensemble_, self.blend_ = Ensemble.of(**found["ensemble"]), found["blend"]
        return self

    def predict(self, X: pd.DataFrame | ArrayLike) -> Floats:
        check_is_fitted(self)
        _, pairs = read_request(self.catalogue_, _rows(X, self.catalogue_.conventions))
        with parallel.threads(self.cores):
            return in_blocks(partial(self.ensemble_.blended, self.blend_), pairs)["prediction"]

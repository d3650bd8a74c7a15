"""What a model keeps of its fit, so that it can be updated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.data.attributes import Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.histories import clock_of
from blendrec.ratings import FEATURE
from blendrec.serving.rows.log import VALUE, Log, stacked_tables
from blendrec.settings import Settings


class Recipe(Settings):
    """The members' settings by their names, and the few others that a refit needs."""

    models: dict[str, dict[str, Any]]
    rankers: dict[str, dict[str, Any]]
    like: float | None
    includes_queries: bool
    tables: dict[str, dict[str, Any]]  # By side: how to read a later table.


@dataclass(frozen=True)
class Training:
    rows: Log  # `VALUE`, and any `timestamp` and further columns.
    tables: dict[str, Attributes]
    recipe: Recipe
    value_name: str | None  # `rating`, `weight`, or None for events that all count alike.
    usual_value: float  # The median.
    latest: float | None  # Of the times.
    clock: Floats | None
    count: int  # Of the ratings or events of the last full fit.
    arrived: int = 0  # The rows that refits have taken in since.

    @classmethod
    def of(cls, train: pd.DataFrame, data: Dataset, recipe: Recipe) -> Self:
        value_name = next((name for name in ("rating", "weight") if name in train), None)
        values = data.train.values if data.train.weights is None else data.train.weights
        times, further = data.train.times, [x for x in train.columns if x.startswith(FEATURE)]
        table = train[["user", "item", *further]].assign(**{VALUE: values})
        if times is not None:
            table["timestamp"] = times
        if len(seen := data.only_seen):
            users, items = data.users.spell(seen.users), data.items.spell(seen.items)
            only_seen = pd.DataFrame({"user": users, "item": items})
            table = stacked_tables([table, only_seen])
        return cls(
            rows=Log.of(table, data.listed["user"], data.listed["item"]),
            tables=dict(data.tables),
            recipe=recipe,
            value_name=value_name,
            usual_value=float(np.median(values)),
            latest=None if times is None else float(times.max()),
            clock=None if times is None else clock_of(data.train.users, times),
            count=len(train),
        )

    @property
    def are_events(self) -> bool:
        return self.value_name != "rating"

    def alike(self, later: Mapping[str, Any]) -> dict[str, Any]:
        """Later rows' columns as `rows` has them. What the fit lacked is left out."""
        found, count = {"user": later["user"]}, len(later["user"])
        for name, own in self.rows.columns.items():
            if own.texts is not None:
                found[name] = later.get(name, np.full(count, "", object))
            elif name == VALUE:
                values = later.get(self.value_name or "", np.full(count, self.usual_value))
                found[name] = np.asarray(values, np.float32)
            else:
                found[name] = later.get(name, np.full(count, np.nan))
        return found

    def as_fitted(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Such a table as a fit takes it: the training rows, and the further pairs."""
        only_seen = table[VALUE].isna()
        train = table[~only_seen].reset_index(drop=True)
        values = train.pop(VALUE)
        if self.value_name:
            train[self.value_name] = values
        return train, table.loc[only_seen, ["user", "item"]]

"""Ratings or events by user, in a form that can be saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from blendrec.arrays import Ints, Mask
from blendrec.data.ids import Ids, pair_keys, stack_pairs

VALUE = "value"
"""The column of a rating, or of an event's weight. NaN is a pair that was only seen."""

Cells = dict[str, np.ndarray]
"""One user's rows by column, with text as objects. They are quicker than a DataFrame."""


def cells_at(cells: Cells, rows: Ints | Mask) -> Cells:
    return {name: own[rows] for name, own in cells.items()}


def stacked_cells(first: Cells, second: Cells) -> Cells:
    return {name: np.concatenate([own, second[name]]) for name, own in first.items()}


def _stacked(name: str, tables: Sequence[pd.DataFrame]) -> np.ndarray | pd.Categorical:
    kind = tables[0][name].dtype
    blank = np.array("", object) if kind == "category" else np.array(np.nan, kind)
    parts = [np.asarray(own[name]) if name in own else blank.repeat(len(own)) for own in tables]
    return pd.Categorical(np.concatenate(parts)) if kind == "category" else np.concatenate(parts)


def stacked_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """With the first one's columns, of floats or categories. Any that another lacks is empty."""
    others = tables[0].columns.drop(["user", "item"])
    return stack_pairs(tables).assign(**{name: _stacked(name, tables) for name in others})


@dataclass(frozen=True)
class Coded:
    """A column of numbers, or of codes for texts."""

    values: np.ndarray
    texts: Ids | None = None

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if pd.api.types.is_numeric_dtype(column):
            return cls(column.to_numpy())
        texts = Ids.among(column)
        return cls(texts.indices(column), texts)

    def at(self, rows: Ints) -> np.ndarray:
        return self.values[rows] if self.texts is None else self.texts.strings[self.values[rows]]

    def whole(self) -> np.ndarray | pd.Categorical:
        return self.values if self.texts is None else self.texts.spell(self.values)


@dataclass(frozen=True)
class Log:
    users: Ids
    starts: Ints  # Of each user's rows. The unknown user has none.
    columns: dict[str, Coded]  # All but `user`.

    @classmethod
    def of(cls, table: pd.DataFrame, users: Ids, items: Ids) -> Self:
        owners, codes = users.indices(table["user"]), items.indices(table["item"])
        order = np.argsort(pair_keys(owners, codes, items.slots), kind="stable")
        columns = {"item": Coded(codes[order], items)}
        for name in table.columns.drop(["user", "item"]):
            columns[name] = Coded.of(table[name].take(order))
        return cls(
            users, np.append(0, np.bincount(owners, minlength=users.slots).cumsum()), columns
        )

    def rows_of(self, user: str) -> Ints:
        index = self.users.places.get(user, self.users.unknown)
        return np.arange(self.starts[index], self.starts[index + 1])

    def cells(self, rows: Ints) -> Cells:
        return {name: own.at(rows) for name, own in self.columns.items()}

    def table(self) -> pd.DataFrame:
        owners = np.repeat(np.arange(self.users.slots, dtype=np.int32), np.diff(self.starts))
        columns = {name: own.whole() for name, own in self.columns.items()}
        return pd.DataFrame({"user": self.users.spell(owners)} | columns, copy=False)

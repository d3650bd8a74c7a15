"""The cached stage that turns tables of users and items into features."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd
lazy from scipy import sparse

from blendrec.arrays import Floats, Ints
from blendrec.data.attributes import Attribute, Attributes
from blendrec.data.dataset import Dataset
from blendrec.data.ids import Ids
from blendrec.kernels.sparse import Rows
from blendrec.ratings import Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.progress import log
from blendrec.stages.base import BuiltStage, Stage, StageParams
from blendrec.stages.features.summaries import summarises
lazy from blendrec.stages.features import encoding

DIRECTIONS = 96  # Of all of a side's groups together.
GROUP_DIRECTIONS = 32


class FeaturesParams(StageParams):
    stage: ClassVar = "features"
    reads_tables: ClassVar = True

    def cost(self, shape: Shape) -> Cost:
        """It grows with the tables, which the workflow counts by their files."""
        return Cost(0, 0)


@dataclass(frozen=True)
class Described:
    """One side's features in groups. Each listed id has a row, and so has the unknown one."""

    names: list[str]
    exact: Rows  # Tokens and bumps. Each group's part of a row has a length near 1, or is empty.
    exact_bounds: Ints  # Where each group's columns start, and where the last ends.
    directions: Floats  # The strongest of each group, centred.
    direction_bounds: Ints

    @classmethod
    def blank(cls, count: int) -> Self:
        no_values, no_bounds = np.empty((count, 0), np.float32), np.zeros(1, np.int64)
        exact = Rows(np.zeros(count + 1, np.int64), np.empty(0, np.int32), no_values.ravel(), 0)
        return cls([], exact, no_bounds, no_values, no_bounds)

    def groups(self, count: int) -> list[Floats]:
        """The directions of a fit's `count` indices, the last of which is unknown."""
        table = np.vstack([self.directions[: count - 1], self.directions[-1:]])
        return [table[:, start:end] for start, end in pairwise(self.direction_bounds)]


def _is_summary(column: Attribute, places: Ints, train: Ratings) -> bool:
    """`places` are the indices of the table's ids, and `train` has this side as its users."""
    if column.kind != "number" or column.asked_for or column.numbers is None:
        return False
    means = pd.Series(column.numbers).groupby(places[column.owners]).mean()
    return summarises(means.reindex(range(train.n_users)).to_numpy(), train)


def _describe(side: str, table: Attributes, listed: Ids, train: Ratings) -> Described:
    places, columns = listed.index.get_indexer(table.ids.index), {}
    for name, column in table.columns.items():
        if _is_summary(column, places, train):
            log.warning("The %ss' column %r is left out, as it summarises the ratings.", side, name)
        else:
            columns[name] = replace(column, owners=places[column.owners])
    groups = encoding.encode(columns, listed.slots)
    for name in [name for name, group in groups.items() if not group.matrix.nnz]:
        log.info("The %ss' column %r is ignored, as no two share a value.", side, name)
        del groups[name]
    if not groups:
        return Described.blank(listed.slots)
    groups = encoding.fewer(groups)
    matrices, rated = [group.matrix for group in groups.values()], np.flatnonzero(train.user_counts)
    width = min(GROUP_DIRECTIONS, DIRECTIONS // len(groups))
    directions = [encoding.directions(matrix, rated, width) for matrix in matrices]
    exact = sparse.hstack(matrices, "csr")
    return Described(
        names=list(groups),
        exact=Rows(
            exact.indptr.astype(np.int64),
            exact.indices.astype(np.int32, copy=False),
            exact.data,
            exact.shape[1],
        ),
        exact_bounds=np.cumsum([0, *(own.shape[1] for own in matrices)]),
        directions=np.hstack(directions, dtype=np.float32),
        direction_bounds=np.cumsum([0, *(own.shape[1] for own in directions)]),
    )


@dataclass(frozen=True)
class Features(Stage):
    Params: ClassVar = FeaturesParams

    users: Described
    items: Described

    @classmethod
    def build(cls, params: FeaturesParams, data: Dataset) -> Self:
        trains = {"user": data.train, "item": data.train.transposed()}
        found = {side: Described.blank(ids.slots) for side, ids in data.listed.items()}
        for side, table in data.tables.items():
            found[side] = _describe(side, table, data.listed[side], trains[side])
        return cls(found["user"], found["item"])

    @property
    def is_blank(self) -> bool:
        return not (self.users.names or self.items.names)

    def for_serving(self) -> Self:
        return replace(self, items=replace(self.items, directions=np.empty((0, 0), np.float32)))

    def fold_in(self, history: Ratings) -> Self:
        """The user has their row of the table, if it lists them."""
        if not self.users.names:
            return self
        row = -1 if history.listed_users is None else history.listed_users[0]
        return replace(self, users=replace(self.users, directions=self.users.directions[[row, -1]]))


def item_features(built: BuiltStage | None) -> Rows | None:
    """As rankers take them."""
    items = cast(Features, built.stage).items if built else None
    return items.exact if items and items.names else None

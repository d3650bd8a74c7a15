"""Rows that have arrived since the members were last fitted, by user."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from immutables import Map

from blendrec.data.ids import Ids
from blendrec.serving.rows.log import Cells, Log, cells_at, stacked_cells
from blendrec.serving.rows.news import Keyed, news, time_now
from blendrec.serving.rows.training import Training
from blendrec.storage.store import NOT_STORED

PLACE = "place"
"""The column of a row's position among the training rows, or of the one that it replaces, or -1."""


@dataclass(frozen=True, eq=False)
class Version:
    """All of one user's waiting rows. It compares by identity, so it can key a cache."""

    cells: Cells


@dataclass(frozen=True)
class Waiting:
    """A change shares all that it leaves alone, so its cost does not grow with the users."""

    count: int = 0
    latest: float | None = None  # Of all times so far.
    saved: Log | None = None
    unsaved: Map[str, Version] = field(default_factory=Map, metadata=NOT_STORED)
    # What has been worked out for some users. It is keyed by `key`, so all changes share it.
    remembered: dict[Any, Any] = field(default_factory=dict, metadata=NOT_STORED)

    def __contains__(self, user: str) -> bool:
        return user in self.unsaved or (self.saved is not None and user in self.saved.users.places)

    def key(self, user: str) -> tuple[str, Version | None]:
        return user, self.unsaved.get(user)

    def users(self) -> list[str]:
        return sorted({*self.unsaved, *(self.saved.users.strings if self.saved else ())})

    def _own(self, user: str) -> Cells | None:
        if user in self.unsaved:
            return self.unsaved[user].cells
        return self.saved.cells(self.saved.rows_of(user)) if self.saved else None

    def rows_of(self, user: str, training: Training) -> tuple[Cells, Cells]:
        """The user's training rows that still stand, and their waiting ones."""
        places, own = training.rows.rows_of(user), self._own(user)
        if own is not None:
            places = places[~np.isin(places, own[PLACE])]
        fitted = training.rows.cells(places) | {PLACE: places}
        return fitted, cells_at(fitted, places[:0]) if own is None else own

    def _after(self, user: str, training: Training, new: Cells, now: float | None) -> Self:
        fitted, own = self.rows_of(user, training)
        old = stacked_cells(own, fitted)
        numbers = {item: number for number, item in enumerate(new["item"])}

        def keyed(cells: Cells) -> Keyed:
            return Keyed.of(np.array([numbers.get(item, -1) for item in cells["item"]]), cells)

        found = news(keyed(old), keyed(new), training.are_events, now)
        if not len(found.rows):
            return self
        added = cells_at(new, found.rows) | {PLACE: np.append(old[PLACE], -1)[found.replaced]}
        if now is not None:
            added["timestamp"] = np.nan_to_num(added["timestamp"], nan=now)
        before = len(own[PLACE])
        own = stacked_cells(cells_at(own, ~np.isin(np.arange(before), found.replaced)), added)
        count, unsaved = self.count + len(own[PLACE]) - before, self.unsaved.set(user, Version(own))
        return replace(self, count=count, latest=now, unsaved=unsaved)

    def now(self, training: Training, columns: Mapping[str, Any]) -> float | None:
        return time_now(training.latest if self.latest is None else self.latest, columns)

    def with_rows(self, training: Training, columns: Mapping[str, Any]) -> Self:
        """`columns` are as `Training.alike` gives them."""
        users, now, found = columns["user"], self.now(training, columns), self
        cells = {name: np.asarray(own) for name, own in columns.items() if name != "user"}
        order, names = np.argsort(users.codes, kind="stable"), users.categories.tolist()
        for rows in np.split(order, 1 + np.flatnonzero(np.diff(users.codes[order]))):
            found = found._after(names[users.codes[rows[0]]], training, cells_at(cells, rows), now)
        return found

    def for_saving(self) -> Self:
        """With every row in `saved`."""
        if not self.unsaved:
            return self
        users = self.users()
        parts = [own for own in map(self._own, users) if own is not None]
        table = pd.DataFrame({x: np.concatenate([own[x] for own in parts]) for x in parts[0]})
        table["user"] = np.repeat(np.array(users, object), [len(own[PLACE]) for own in parts])
        saved = Log.of(table, Ids.among(table["user"]), Ids.among(table["item"]))
        return type(self)(self.count, self.latest, saved)

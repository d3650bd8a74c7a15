"""The users and items that a recommender knows."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import Ids, Texts
from blendrec.reading.conventions import Conventions
from blendrec.serving.labels import Labels


def titles_of(items: Ids, table: pd.DataFrame | None) -> Texts | None:
    """Each item's title from a table of `item` and `title`; empty if it has none."""
    if table is None or table.empty:
        return None
    found = pd.Series(table["title"].array, index=table["item"].astype(str))
    return Texts.of(found.reindex(items.index).astype(object).fillna("").tolist())


@dataclass(frozen=True)
class Catalogue:
    users: Ids
    items: Ids
    titles: Texts | None
    conventions: Conventions  # How the ratings were read.
    folded_in: bool = False  # Then `users` is one new user, and no other can be asked about.
    labels: dict[str, Labels] = field(default_factory=dict)  # By the items' column.

    def title_table(self) -> pd.DataFrame | None:
        """As `titles_of` takes it."""
        if self.titles is None:
            return None
        return pd.DataFrame({"item": self.items.index, "title": self.titles.index})

    def name_items(self, indices: Ints, column: str, title: str) -> dict[str, Any]:
        titles = {title: self.titles.strings[indices]} if self.titles else {}
        return {column: self.items.strings[indices]} | titles

"""The users and items that a recommender knows."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.dataset import Dataset
from blendrec.data.ids import Ids, Texts
from blendrec.data.matching import check_spelling
from blendrec.errors import BlendrecError
from blendrec.rankers.picker import Picker
from blendrec.rankers.settings import PickerSettings
from blendrec.reading.conventions import UNKNOWN, Conventions


@dataclass(frozen=True)
class Catalogue:
    users: Ids
    items: Ids
    titles: Texts | None
    picker: Picker
    conventions: Conventions = UNKNOWN

    @classmethod
    def of(
        cls,
        data: Dataset,
        settings: PickerSettings,
        titles: pd.DataFrame | None,
        conventions: Conventions = UNKNOWN,
    ) -> Self:
        names = None
        if titles is not None:
            found = titles.drop_duplicates("item", keep="last").set_index("item")["title"]
            found.index = found.index.astype(str)
            unknown = found.index.difference(data.items.index)
            check_spelling("The items file", "item", unknown.to_series(), data.items)
            names = found.reindex(data.items.index)
            if names.isna().all():
                raise BlendrecError(
                    f"No item has a title: the ids do not match. The ratings have "
                    f"{data.items.index[0]!r}, and the items file has {found.index[0]!r}."
                )
        texts = None if names is None else Texts.of(names.astype(object).fillna("").tolist())
        picker = Picker.fit(settings, data.known, data.train)
        return cls(data.users, data.items, texts, picker, conventions)

    def name_items(self, indices: Ints, column: str, title: str) -> dict[str, Any]:
        titles = {title: self.titles.index[indices]} if self.titles else {}
        return {column: self.items.index[indices]} | titles

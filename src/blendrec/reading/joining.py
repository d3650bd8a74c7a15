"""Several tables of users, or of items, as one: side by side in a fit, or later over earlier."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.attributes import Attribute, Attributes
from blendrec.data.ids import Ids, Texts
from blendrec.errors import BlendrecError
from blendrec.reading.attributes import AttributesFile, Column


def _attribute(column: Column, owners: Ints) -> Attribute:
    is_numbers = isinstance(column.values, np.ndarray)
    return Attribute(
        kind=column.kind,
        owners=owners[column.rows],
        numbers=column.values if is_numbers else None,
        texts=None if is_numbers else Texts.of(column.values),
        asked_for=column.asked_for,
    )


def joined(files: Sequence[AttributesFile]) -> Attributes:
    """By their ids. A column whose name is taken gets its file's number."""
    found = Attributes(ids := Ids.among(*(pd.Series(file.ids) for file in files)))
    for number, file in enumerate(files, 1):
        owners = ids.indices(pd.Series(file.ids))
        for read, kept in (file.columns, found.columns), (file.for_filters, found.for_filters):
            for column in read:
                name = column.name
                while name in kept:
                    name = f"{name} ({number})"
                kept[name] = _attribute(column, owners)
    return found


def last_titles(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables).drop_duplicates("item", keep="last").astype({"item": "category"})


def kinds_in(table: Attributes) -> dict[str, str]:
    return {name.casefold(): own.kind for name, own in (table.for_filters | table.columns).items()}


def _overwritten(name: str, old: Attribute, new: Attribute, listed: Ints) -> Attribute:
    """A flag has cells only where it is true, so it is set for every id that is `listed`."""
    kept = ~np.isin(old.owners, listed if old.kind == "flag" else new.owners)
    column = replace(old, owners=np.append(old.owners[kept], new.owners))
    if old.texts is not None and new.texts is not None:
        return replace(column, texts=Texts.of(old.texts.index[kept].append(new.texts.index)))
    assert old.numbers is not None
    if new.numbers is None or new.numbers.shape[1:] != old.numbers.shape[1:]:
        raise BlendrecError(f"The column {name!r} does not hold what it did in the model's table.")
    return replace(column, numbers=np.concatenate([old.numbers[kept], new.numbers]))


def overlaid(old: Attributes, new: Attributes) -> Attributes:
    """The old columns. An id's cells in a new one replace its earlier ones, and others stay."""
    ids = Ids.among(old.ids.index.to_series(), new.ids.index.to_series())
    old_places, new_places = (ids.index.get_indexer(own.ids.index) for own in (old, new))
    given = {name.casefold(): own for name, own in new.columns.items()}

    def column(name: str, own: Attribute) -> Attribute:
        own = replace(own, owners=old_places[own.owners])
        if (later := given.get(name.casefold())) is None:
            return own
        later = replace(later, owners=new_places[later.owners])
        return _overwritten(name, own, later, new_places)

    return Attributes(
        ids,
        {name: column(name, own) for name, own in old.columns.items()},
        {name: column(name, own) for name, own in old.for_filters.items()},
    )

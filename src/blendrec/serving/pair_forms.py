"""From pairs as tuples, lists or arrays to a table."""

import os
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from blendrec.errors import BlendrecError
from blendrec.reading.conventions import Conventions
from blendrec.serving.requests import Table

FORMS = (
    "Give pairs as a DataFrame, a file, a tuple (user, item), a list or an array with a row for "
    "each pair, or as users and items in two arguments."
)


def _of_columns(columns: tuple[Any, ...]) -> pd.DataFrame:
    """One id goes with each of the others. Series go by position, and not by their index."""
    several = {at: pd.Series(own).array for at, own in enumerate(columns) if is_list_like(own)}
    lengths = {len(own) for own in several.values()}
    if len(lengths) > 1:
        counts = " and ".join(map(str, sorted(lengths)))
        raise BlendrecError(f"The users and the items must be equally many, and are {counts}.")
    return pd.DataFrame(dict(enumerate(columns)) | several, range(max(lengths, default=1)))


def pair_table(conventions: Conventions, pairs: Any, items: Any = None) -> Table:
    """A tuple holds columns, unless it holds tuples. A further column counts if it holds times."""
    if items is None and isinstance(pairs, pd.DataFrame | str | os.PathLike):
        return pairs
    try:
        if items is not None:
            table = _of_columns((pairs, items))
        elif isinstance(pairs, tuple) and not any(isinstance(own, tuple) for own in pairs):
            table = _of_columns(pairs)
        else:
            table = pd.DataFrame(pairs)
    except TypeError, ValueError:
        raise BlendrecError(FORMS) from None
    if len(table) and table.shape[1] < 2:
        raise BlendrecError(FORMS)
    names = (conventions.names.get(side, side) for side in ("user", "item"))
    return table.rename(columns=dict(enumerate(names)))

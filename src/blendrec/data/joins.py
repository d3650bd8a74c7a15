"""Finding one table's pairs in another."""

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import Ids, pair_keys


def shared_keys(first: pd.DataFrame, second: pd.DataFrame) -> list[Ints]:
    """A number for each row of both tables, which is the same for the same pair."""
    users, items = (Ids.among(first[side], second[side]) for side in ("user", "item"))
    return [
        pair_keys(users.indices(table["user"]), items.indices(table["item"]), items.slots)
        for table in (first, second)
    ]


def without_pairs(pairs: pd.DataFrame, withheld: pd.DataFrame) -> pd.DataFrame:
    if pairs.empty or withheld.empty:
        return pairs
    have, unwanted = shared_keys(pairs, withheld)
    return pairs[~np.isin(have, unwanted)]


def _with_occurrence(keys: Ints) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])


def rows_in(table: pd.DataFrame, wanted: pd.DataFrame) -> Ints:
    """Each wanted pair's row in `table`, or -1. A pair's second row goes with its second, too."""
    have, want = shared_keys(table, wanted)
    if np.array_equal(have, want):
        return np.arange(len(have))
    return _with_occurrence(have).get_indexer(_with_occurrence(want))


def pair_in_words(table: pd.DataFrame, row: int) -> str:
    return f"user {table['user'].iloc[row]!r} and item {table['item'].iloc[row]!r}"

"""From a caller's ids and tables to checked indices."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.dataset import index_pairs
from blendrec.data.ids import stack_pairs
from blendrec.data.matching import check_pairs, check_spelling
from blendrec.errors import BlendrecError
from blendrec.ratings import Pairs
from blendrec.serving.catalogue import Catalogue
from blendrec.storage.files import PathLike
lazy from blendrec.reading.item_lists import read_item_list
lazy from blendrec.reading.pairs import read_pairs

type Id = str | int
type Table = pd.DataFrame | PathLike


def spelled(id_: Any) -> str:
    """An id as text. A whole number has no point, as when it is read from a table."""
    whole = isinstance(id_, float | np.floating) and float(id_).is_integer()
    return str(int(id_) if whole else id_)


def one_or_many(ids: Id | Iterable[Id]) -> np.ndarray:
    if isinstance(ids, pd.DataFrame):
        raise BlendrecError("Give one id or a column of ids, not a DataFrame.")
    many = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return np.array([spelled(own) for own in many], object)


def item_ids(catalogue: Catalogue, given: Id | Iterable[Id] | Table) -> np.ndarray:
    """Text is an id, so a file must be a `Path`."""
    if not isinstance(given, pd.DataFrame | os.PathLike):
        return one_or_many(given)
    return read_item_list(given, catalogue.conventions, catalogue.items.index).to_numpy(object)


def check_count(what: str, count: Any, least: int = 1) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise BlendrecError(f"{what} is a whole number, {least} or more, and cannot be {count!r}.")


def _check_users(catalogue: Catalogue, ids: Any, indices: Ints) -> None:
    if catalogue.folded_in and indices.any():
        raise BlendrecError(
            f"This recommender was folded in for the user {catalogue.users.index[0]!r} alone, and "
            f"was asked about {np.asarray(ids)[indices > 0][0]!r}."
        )


def user_indices(catalogue: Catalogue, ids: np.ndarray) -> Ints:
    users = catalogue.users
    indices = users.find(ids)
    _check_users(catalogue, ids, indices)
    if users.unknown in indices:
        check_spelling("The request", "user", ids[indices == users.unknown], users)
    return indices


def item_indices(catalogue: Catalogue, ids: np.ndarray) -> Ints:
    items = catalogue.items
    indices = items.find(ids)
    if items.unknown in indices:
        stranger = ids[indices == items.unknown][0]
        raise BlendrecError(f"There is no item {stranger!r}. Ids look like {items.index[0]!r}.")
    return indices


def read_request(catalogue: Catalogue, table: Table) -> tuple[pd.DataFrame, Pairs]:
    """The pairs by id, with the index of the caller's table, and by index."""
    if isinstance(table, pd.DataFrame) and table.index.empty:
        keys = stack_pairs([])
    else:
        keys = read_pairs(table, conventions=catalogue.conventions).pairs
    if isinstance(table, pd.DataFrame):
        if len(table) != len(keys):
            raise BlendrecError(f"{len(table) - len(keys):,} of the pairs are empty. Drop them.")
        keys.index = table.index
    users, items = catalogue.users, catalogue.items
    pairs = index_pairs(keys, users, items)
    _check_users(catalogue, keys["user"], pairs.users)
    if users.unknown in pairs.users or items.unknown in pairs.items:
        check_pairs("The pairs", keys, {"user": users, "item": items})
    return keys[["user", "item"]].astype("str"), pairs

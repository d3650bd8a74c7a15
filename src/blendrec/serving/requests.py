"""From a caller's ids and tables to checked indices."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.dataset import index_pairs
from blendrec.data.ids import Ids, stack_pairs
from blendrec.data.matching import check_pairs, check_spelling
from blendrec.errors import BlendrecError
from blendrec.ratings import Pairs, Ratings
from blendrec.reading.options import FileOptions
from blendrec.runtime.progress import log
from blendrec.serving.catalogue import Catalogue
from blendrec.storage.files import PathLike

Id: TypeAlias = str | int
Table: TypeAlias = pd.DataFrame | PathLike
History: TypeAlias = Table | pd.Series | Mapping[Any, float] | Iterable[Id]


def spelled(id_: Any) -> str:
    """An id as text. A whole number has no point, as when it is read from a table."""
    whole = isinstance(id_, float | np.floating) and float(id_).is_integer()
    return str(int(id_) if whole else id_)


def one_or_many(ids: Id | Iterable[Id]) -> pd.Series:
    if isinstance(ids, pd.DataFrame):
        raise BlendrecError("Give one id or a column of ids, not a DataFrame.")
    many = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return pd.Series([spelled(own) for own in many], dtype="str")


def item_ids(catalogue: Catalogue, given: Id | Iterable[Id] | Table) -> pd.Series:
    """Text is an id, so a file must be a `Path`."""
    if not isinstance(given, pd.DataFrame | os.PathLike):
        return one_or_many(given)
    from blendrec.reading.item_lists import read_item_list

    return read_item_list(given, catalogue.conventions, catalogue.items.index)


def check_count(what: str, count: Any, least: int = 1) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise BlendrecError(f"{what} is a whole number, {least} or more, and cannot be {count!r}.")


def _check_users(catalogue: Catalogue, ids: pd.Series, indices: Ints) -> None:
    if catalogue.folded_in and indices.any():
        raise BlendrecError(
            f"This recommender was folded in for the user {catalogue.users.index[0]!r} alone, and "
            f"was asked about {ids[indices > 0].iloc[0]!r}."
        )


def user_indices(catalogue: Catalogue, ids: pd.Series) -> Ints:
    users = catalogue.users
    indices = users.indices(ids)
    _check_users(catalogue, ids, indices)
    if users.unknown in indices:
        check_spelling("The request", "user", ids[indices == users.unknown], users)
    return indices


def item_indices(catalogue: Catalogue, ids: pd.Series) -> Ints:
    items = catalogue.items
    indices = items.indices(ids)
    if items.unknown in indices:
        stranger = ids[indices == items.unknown].iloc[0]
        raise BlendrecError(f"There is no item {stranger!r}. Ids look like {items.index[0]!r}.")
    return indices


def read_request(catalogue: Catalogue, table: Table) -> tuple[pd.DataFrame, Pairs]:
    """The pairs by id, with the index of the caller's table, and by index."""
    from blendrec.reading.pairs import read_pairs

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


def read_new_user(
    catalogue: Catalogue, ratings: History, options: FileOptions, rated_items: int
) -> Ratings:
    """The user's known items. One that they have seen but not rated has the value NaN.

    Only the first `rated_items` of the catalogue can say anything of the user.
    """
    from blendrec.reading.history import read_history

    if isinstance(ratings, Mapping | pd.Series):
        given = [value for _, value in ratings.items()]
        ratings = pd.DataFrame({"item": one_or_many(ratings.keys()), "rating": given})
    elif not isinstance(ratings, pd.DataFrame | str | os.PathLike):
        raise BlendrecError(
            "This model has ratings, so give a dict from item to rating, or a table."
        )
    table, known = read_history(ratings, options, catalogue.conventions), catalogue.items
    items, values = known.indices(table["item"]), table["rating"].to_numpy(np.float32)
    usable, rated = items != known.unknown, ~np.isnan(values)
    if not (rated & (items < rated_items)).any():
        if (usable & rated).any():
            raise BlendrecError(
                "None of the rated items has a rating in the model to compare with."
            )
        raise BlendrecError(
            f"None of the rated items is known: they look like {table['item'][rated].iloc[0]!r}, "
            f"and the model's look like {known.index[0]!r}."
        )
    if not usable.all():
        check_spelling("The ratings to fold in", "item", table["item"][~usable], known)
    if count := np.count_nonzero(~usable | (rated & (items >= rated_items))):
        log.warning("Left out %d rated items that the model does not know from ratings.", count)
    return Ratings(np.zeros_like(items), items, values, 1, known.slots).take(usable)


def read_new_events(catalogue: Catalogue, events: History, options: FileOptions) -> Ratings:
    """The user's events with known items, each with the value 1."""
    from blendrec.reading.history import read_event_history

    if isinstance(events, Mapping):
        events = pd.DataFrame({"item": one_or_many(events), "weight": list(events.values())})
    elif not isinstance(events, pd.DataFrame | str | os.PathLike):
        events = pd.DataFrame({"item": one_or_many(events)})
    table, known = read_event_history(events, options, catalogue.conventions), catalogue.items
    pairs = index_pairs(table.assign(user=""), Ids.of([""]), known)
    usable = pairs.items != known.unknown
    if not usable.any():
        raise BlendrecError(
            f"None of the items is known: they look like {table['item'].iloc[0]!r}, and the "
            f"model's look like {known.index[0]!r}."
        )
    if not usable.all():
        check_spelling("The events to fold in", "item", table["item"][~usable], known)
        log.warning("Left out %d events with items that the model does not know.", (~usable).sum())
    return pairs.rated(np.ones(len(pairs), np.float32), 1, known.slots).take(usable)

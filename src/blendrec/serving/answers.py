"""Lists and similar items as tables, by users' own ids. They run on the caller's threads."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
import pandas as pd

from blendrec.blend.lists.top import Lister, Predict, top_lists
from blendrec.errors import BlendrecError
from blendrec.rankers.settings import Order
from blendrec.rankers.similar import SimilarItems
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.requests import item_indices, user_indices


def _check_length(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise BlendrecError(f"A list's length is a whole number above 0, and n is {n!r}.")


def list_tables(
    catalogue: Catalogue,
    lister: Lister,
    predict: Predict | None,
    ids: pd.Series | None,
    n: int,
    order: Order,
) -> Iterator[pd.DataFrame]:
    """The lists of these users, or of all, in blocks."""
    _check_length(n)
    if order not in get_args(Order):
        raise BlendrecError(f"The order must be chance or rating, not {order!r}.")
    if order == "rating" and predict is None:
        raise BlendrecError("The order by rating needs ratings, and this model has only events.")
    users = catalogue.users
    indices = np.arange(len(users)) if ids is None else user_indices(catalogue, ids)
    for block in top_lists(lister, predict, indices, n, order):
        rows = block.pop("row")
        names = (users.index if ids is None else ids.array).take(rows)
        named = catalogue.name_items(block.pop("item"), "item", "title")
        front = {"user": names, "rank": block.pop("rank"), "item": named.pop("item")}
        known = lister.histories.events.counts[indices[rows]] > 0
        yield pd.DataFrame(front | block | {"known": known} | named, copy=False)


def similar_table(
    catalogue: Catalogue, similar: SimilarItems, ids: pd.Series | None, n: int
) -> pd.DataFrame:
    _check_length(n)
    indices = np.arange(len(catalogue.items)) if ids is None else item_indices(catalogue, ids)
    found = similar.of(indices, n)
    rows, slots = at = np.nonzero(found.items >= 0)
    own = catalogue.name_items(indices[rows], "item", "title")
    other = catalogue.name_items(found.items[at], "similar_item", "similar_title")
    front = {"item": own.pop("item"), "rank": slots + 1, "similar_item": other.pop("similar_item")}
    figures = {"score": found.scores[at], "support": found.support[at]}
    return pd.DataFrame(front | figures | own | other)

"""Lists and similar items as tables, by users' own ids. They run on the caller's threads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from blendrec.arrays import Ints, Mask
from blendrec.blend.lists.caps import Caps
from blendrec.blend.lists.reasons import reasons
from blendrec.blend.lists.top import Block, Lister, Predict, top_lists
from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
from blendrec.rankers.settings import Order
from blendrec.rankers.similar.table import SimilarItems
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.requests import check_count, item_indices, user_indices

NO_REASON = "trending"


@dataclass(frozen=True)
class Wish:
    """What is asked of each list."""

    n: int
    order: Order
    passing: Mask | None = None
    caps: Caps | None = None
    reasons: int = 0  # The most for each item.

    def __post_init__(self) -> None:
        check_count("A list's length", self.n)
        check_count("The number of reasons", self.reasons, least=0)
        if self.order not in get_args(Order):
            raise BlendrecError(f"The order must be chance or rating, not {self.order!r}.")


def _blocks(lister: Lister, predict: Predict | None, users: Ints, wish: Wish) -> Iterator[Block]:
    if wish.order == "rating" and predict is None:
        raise BlendrecError("The order by rating needs ratings, and this model has only events.")
    if wish.order == "rating" and wish.reasons:
        raise BlendrecError("Reasons say why a user would pick an item, so order by chance.")
    lists = partial(top_lists, lister, predict, order=wish.order, passing=wish.passing)
    if wish.caps is None:
        return lists(users, wish.n)
    return wish.caps.applied(lists, users, wish.n, wish.passing)


def _reasons(
    catalogue: Catalogue, lister: Lister, users: Ints, block: Block, most: int
) -> dict[str, Any]:
    """In words, by title where there is one, and as lists of ids."""
    rows, firsts = np.unique(block["row"], return_index=True)
    items = block["item"]
    lists = Rows(np.append(firsts, len(items)), items, block["score"], lister.histories.n_items)
    found = reasons(lister, users[rows], lists, most)
    named = catalogue.name_items(found.columns, "id", "title")
    ids = named["id"].tolist()
    words = [title or own for title, own in zip(named.get("title", ids), ids, strict=True)]
    spans = list(map(slice, found.starts, found.starts[1:]))
    return {
        "reason": pd.array(["; ".join(words[own]) or NO_REASON for own in spans], "str"),
        "reason_items": pd.Series([ids[own] for own in spans], dtype=object),
    }


def list_tables(
    catalogue: Catalogue, lister: Lister, predict: Predict | None, ids: pd.Series | None, wish: Wish
) -> Iterator[pd.DataFrame]:
    """The lists of these users, or of all, in blocks."""
    users = catalogue.users
    indices = np.arange(len(users)) if ids is None else user_indices(catalogue, ids)
    for block in _blocks(lister, predict, indices, wish):
        why = _reasons(catalogue, lister, indices, block, wish.reasons) if wish.reasons else {}
        rows = block.pop("row")
        names = (users.index if ids is None else ids.array).take(rows)
        named = catalogue.name_items(block.pop("item"), "item", "title")
        front = {"user": names, "rank": block.pop("rank"), "item": named.pop("item")}
        known = lister.histories.events.counts[indices[rows]] > 0
        yield pd.DataFrame(front | block | {"known": known} | named | why, copy=False)


def similar_table(
    catalogue: Catalogue,
    similar: SimilarItems,
    ids: pd.Series | None,
    n: int,
    passing: Mask | None = None,
    together: bool = False,
) -> pd.DataFrame:
    """A list for each item, or one for all of them `together`, which has no column `item`."""
    check_count("A list's length", n)
    if together and ids is None:
        raise BlendrecError("`together` needs the items of a basket.")
    indices = np.arange(len(catalogue.items)) if ids is None else item_indices(catalogue, ids)
    found = (similar.of_basket if together else similar.of)(indices, n, passing)
    rows, slots = at = np.nonzero(np.isfinite(found.scores))
    own = {} if together else catalogue.name_items(indices[rows], "item", "title")
    other = catalogue.name_items(found.items[at], "similar_item", "similar_title")
    front = {} if together else {"item": own.pop("item")}
    front |= {"rank": slots + 1, "similar_item": other.pop("similar_item")}
    figures = {"score": found.scores[at], "support": found.support[at]}
    return pd.DataFrame(front | figures | own | other)

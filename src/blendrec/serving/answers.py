"""Predictions, lists and similar items as arrays, by users' own ids, on the caller's threads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd

from blendrec.arrays import Ints, Mask
from blendrec.blend.lists.caps import Caps
from blendrec.blend.lists.reasons import reasons
from blendrec.blend.lists.top import Block, Lister, Predict, merged, top_lists
from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
from blendrec.models.predictor import in_blocks
from blendrec.rankers.settings import Order
from blendrec.ratings import Pairs
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.parts import Parts
from blendrec.serving.person import person
from blendrec.serving.ready import ReadyLists
from blendrec.serving.requests import check_count, item_indices, user_indices

Arrays = dict[str, np.ndarray]
"""A table by its columns. Text is in arrays of objects."""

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


def as_table(arrays: Arrays) -> pd.DataFrame:
    texts = [name for name, own in arrays.items() if own.dtype == object and name != "reason_items"]
    return pd.DataFrame(
        arrays | {name: pd.array(arrays[name], "str") for name in texts}, copy=False
    )


def predictions(parts: Parts, users: pd.Series, pairs: Pairs) -> Arrays:
    """`users` has the pairs' ids."""
    columns = in_blocks(parts.predict_indices, pairs)
    by_user = users.groupby(users.to_numpy()).indices if parts.waiting.count else {}
    for user, rows in by_user.items():
        if user in parts.waiting and (rater := person(parts, user).rater):
            own = replace(pairs.take(rows), users=np.zeros(len(rows), np.int32))
            for name, column in in_blocks(rater, own).items():
                columns[name][rows] = column
    return columns


def _blocks(
    lister: Lister, predict: Predict | None, ready: ReadyLists | None, users: Ints, wish: Wish
) -> Iterator[Block]:
    if wish.order == "rating" and predict is None:
        raise BlendrecError("The order by rating needs ratings, and this model has only events.")
    if wish.order == "rating" and wish.reasons:
        raise BlendrecError("Reasons say why a user would pick an item, so order by chance.")
    lists = partial(top_lists, lister, predict, order=wish.order, passing=wish.passing)
    if wish.caps is not None:
        return wish.caps.applied(lists, users, wish.n, wish.passing)
    if ready and ready.has(wish.n) and wish.order == "chance" and wish.passing is None:
        return ready.lists(users, wish.n)
    return lists(users, wish.n)


def _reasons(catalogue: Catalogue, lister: Lister, users: Ints, block: Block, most: int) -> Arrays:
    """In words, by title where there is one, and as lists of ids."""
    rows, firsts = np.unique(block["row"], return_index=True)
    items = block["item"]
    lists = Rows(np.append(firsts, len(items)), items, block["score"], lister.histories.n_items)
    found = reasons(lister, users[rows], lists, most)
    named = catalogue.name_items(found.columns, "id", "title")
    ids = named["id"].tolist()
    words = [title or own for title, own in zip(named.get("title", ids), ids, strict=True)]
    spans = list(map(slice, found.starts[:-1], found.starts[1:], strict=True))
    return {
        "reason": np.array(["; ".join(words[own]) or NO_REASON for own in spans], object),
        "reason_items": np.fromiter((ids[own] for own in spans), object, len(spans)),
    }


def _lists(parts: Parts, ids: np.ndarray, users: Ints, wish: Wish) -> Iterator[Arrays]:
    """With `row`, the position among `ids`. Either one user has waiting rows, or none has."""
    lister, predict, ready = parts.lister, parts.rater, parts.ready
    if len(ids) == 1 and ids[0] in parts.waiting:
        (lister, predict), ready, users = person(parts, ids[0]), None, np.zeros_like(users)
    for block in _blocks(lister, predict, ready, users, wish):
        why = _reasons(parts.catalogue, lister, users, block, wish.reasons) if wish.reasons else {}
        named = parts.catalogue.name_items(block.pop("item"), "item", "title")
        front = {"user": ids[block["row"]], "rank": block.pop("rank"), "item": named.pop("item")}
        known = lister.histories.events.counts[users[block["row"]]] > 0
        yield front | block | {"known": known} | named | why


def _lists_in_groups(parts: Parts, ids: np.ndarray, users: Ints, wish: Wish) -> Arrays:
    """Each user with waiting rows alone, and the others together."""
    waits = np.array([own in parts.waiting for own in ids], bool)
    found = []
    for rows in np.flatnonzero(~waits), *np.flatnonzero(waits)[:, None]:
        for block in _lists(parts, ids[rows], users[rows], wish):
            found.append(block | {"row": rows[block["row"]]})
    return merged(found)


def list_arrays(parts: Parts, ids: np.ndarray | None, wish: Wish) -> Iterator[Arrays]:
    """The lists of these users, or of all, in blocks."""
    known = parts.catalogue.users
    if ids is None:
        newcomers = [own for own in parts.waiting.users() if own not in known.places]
        ids = np.append(known.strings, np.array(newcomers, object))
        users = np.minimum(np.arange(len(ids)), known.unknown)
    else:
        users = user_indices(parts.catalogue, ids)
    if parts.waiting.count and len(ids) > 1:
        blocks = iter([_lists_in_groups(parts, ids, users, wish)])
    else:
        blocks = _lists(parts, ids, users, wish)
    for block in blocks:
        del block["row"]
        yield block


def similar_arrays(
    parts: Parts,
    ids: np.ndarray | None,
    n: int,
    passing: Mask | None = None,
    together: bool = False,
) -> Arrays:
    """A list for each item, or one for all of them `together`, which has no column `item`."""
    catalogue, similar = parts.catalogue, parts.similar_items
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
    return front | {"score": found.scores[at], "support": found.support[at]} | own | other

"""How well lists find the held-out items that users liked."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.ids import pair_keys
from blendrec.rankers.picker import Picker
from blendrec.rankers.settings import Order
from blendrec.rankers.top import Describe, top_lists

MOST_USERS = 10_000
MOST_PAIRS = 5_000_000  # For the order by rating, which scores every item.


def list_quality(
    lists: Iterable[Mapping[str, Ints]], users: Ints, liked: tuple[Ints, Ints], n: int, n_items: int
) -> dict[str, float]:
    """Mean nDCG and recall over `users`, who are sorted, and the share of items in any list."""
    blocks = list(lists)
    owners, ranks, items = (
        np.concatenate([b[k] for b in blocks]) for k in ("user", "rank", "item")
    )
    hits = np.isin(pair_keys(owners, items, n_items), pair_keys(*liked, n_items))
    rows, discounts = np.searchsorted(users, owners), 1 / np.log2(np.arange(min(n, n_items)) + 2)
    relevant = np.bincount(liked[0])[users]
    gains = np.bincount(rows, hits * discounts[ranks - 1], len(users))
    return {
        "ndcg": float(
            np.mean(gains / discounts.cumsum()[np.minimum(relevant, len(discounts)) - 1])
        ),
        "recall": float(np.mean(np.bincount(rows, hits, len(users)) / relevant)),
        "coverage": len(np.unique(items)) / (n_items - 1),
    }


def _by_popularity(picker: Picker, users: Ints, n: int) -> list[dict[str, Ints]]:
    no_ease = replace(picker.ease, inverse=np.empty((0, 0), np.float32))
    no_ease = replace(no_ease, places=np.full_like(no_ease.places, -1))
    plain = replace(picker, ease=no_ease, strengths=np.zeros_like(picker.strengths))
    items, _ = plain.shortlists(users, n)
    rows, slots = np.nonzero(items >= 0)
    return [{"user": users[rows], "rank": slots + 1, "item": items[rows, slots]}]


def ranking_table(
    picker: Picker, describe: Describe, users: Ints, items: Ints, ratings: np.ndarray, n: int
) -> pd.DataFrame:
    """Both orders and popularity, on held-out ratings. Users are sampled if there are many."""
    n_items = picker.seen.width
    keep = (ratings > picker.liked) & (users < len(picker.seen) - 1)
    liked = users[keep], items[keep]
    shuffled = np.random.default_rng(0).permutation(np.unique(liked[0]))[:MOST_USERS]
    rows = []
    for order in (*get_args(Order), None) if len(shuffled) else ():
        chosen = np.sort(shuffled[: 1 + MOST_PAIRS // n_items if order == "rating" else None])
        lists = (
            top_lists(picker, describe, chosen, n, order)
            if order
            else _by_popularity(picker, chosen, n)
        )
        quality = list_quality(lists, chosen, liked, n, n_items)
        where = f"holdout above {picker.liked:g}"
        rows.append([order or "popularity", *quality.values(), n, len(chosen), where])
    return pd.DataFrame(rows, columns=["order", "ndcg", "recall", "coverage", "n", "users", "rows"])

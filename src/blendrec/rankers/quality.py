"""The table of each order's quality."""

from typing import get_args

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Ints
from blendrec.evaluation.lists import list_quality
from blendrec.rankers.settings import Order
from blendrec.rankers.top import Predict, Ranker, top_lists
from blendrec.ratings import Pairs

MOST_USERS = 10_000
MOST_PAIRS = 5_000_000  # For the order by rating, which scores every item.


def _by_popularity(ranker: Ranker, users: Ints, n: int) -> list[dict[str, Ints]]:
    items, _ = ranker.picks.by_popularity_alone().shortlists(ranker.seen, users, n)
    rows, slots = np.nonzero(items >= 0)
    return [{"user": users[rows], "rank": slots + 1, "item": items[rows, slots]}]


def ranking_table(
    ranker: Ranker, predict: Predict, held_out: Pairs, ratings: Floats, n: int
) -> pd.DataFrame:
    """Both orders and popularity, on held-out ratings. Users are sampled if there are many."""
    n_items = ranker.seen.width
    keep = (ratings > ranker.liked) & (held_out.users < len(ranker.seen) - 1)
    liked = held_out.users[keep], held_out.items[keep]
    shuffled = np.random.default_rng(0).permutation(np.unique(liked[0]))[:MOST_USERS]
    rows = []
    for order in (*get_args(Order), None) if len(shuffled) else ():
        chosen = np.sort(shuffled[: 1 + MOST_PAIRS // n_items if order == "rating" else None])
        lists = (
            top_lists(ranker, predict, chosen, n, order)
            if order
            else _by_popularity(ranker, chosen, n)
        )
        quality = list_quality(lists, chosen, liked, n, n_items)
        where = f"holdout above {ranker.liked:g}"
        rows.append([order or "popularity", *quality.values(), n, len(chosen), where])
    return pd.DataFrame(rows, columns=["order", "ndcg", "recall", "coverage", "n", "users", "rows"])

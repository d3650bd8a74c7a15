"""How well lists find the held-out items that users liked."""

from collections.abc import Iterable, Mapping

import numpy as np

from blendrec.arrays import Ints
from blendrec.data.ids import pair_keys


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
    best_gains = discounts.cumsum()[np.minimum(relevant, len(discounts)) - 1]
    return {
        "ndcg": float(np.mean(gains / best_gains)),
        "recall": float(np.mean(np.bincount(rows, hits, len(users)) / relevant)),
        "coverage": len(np.unique(items)) / (n_items - 1),
    }

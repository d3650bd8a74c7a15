"""How well lists find held-out items. A list is a sparse row, best first."""

from dataclasses import replace

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.evaluation.metrics import Z_95
from blendrec.kernels.shortlists import values_at
from blendrec.kernels.sparse import Rows


def ndcgs(places: Rows, relevant: Ints, n: int) -> Floats:
    """Each user's nDCG, from the places of their hits, as columns. `relevant` counts the items."""
    longest, places = min(n, places.width), places.where(places.columns < n)
    discounts = 1 / np.log2(np.arange(longest) + 2)
    gains = places.sums(discounts[places.columns])
    return gains / discounts.cumsum()[np.minimum(relevant, longest) - 1]


def user_scores(lists: Rows, relevant: Rows, n: int) -> dict[str, Floats]:
    """By measure, each user's score. Every user has a relevant item, whose value is 1."""
    is_hit = values_at(relevant, lists) > 0
    places = replace(lists, columns=lists.ranks()).where(is_hit)
    found, firsts = places.counts.astype(float), np.zeros(len(lists))
    np.maximum.at(firsts, places.owners(), 1 / (1 + places.columns))
    return {
        "ndcg": ndcgs(places, relevant.counts, n),
        "recall": found / relevant.counts,
        "precision": found / n,
        "mrr": firsts,
        "hit_rate": np.minimum(found, 1),
    }


def variety(lists: Rows, item_counts: Ints, n_users: int) -> dict[str, float]:
    """The share of all items in some list, and the mean −log₂ of a listed item's share of users."""
    shares = np.maximum(item_counts[lists.columns], 1) / n_users
    return {
        "coverage": len(np.unique(lists.columns)) / (lists.width - 1),
        "novelty": float(-np.log2(shares).mean()) if len(shares) else np.nan,
    }


def margin(scores: Floats) -> float:
    """Half a 95% interval of the mean of users' scores, or of their paired differences."""
    return Z_95 * float(scores.std(ddof=1)) / len(scores) ** 0.5 if len(scores) > 1 else np.nan

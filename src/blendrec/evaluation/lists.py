"""How well lists find held-out items. A list is a sparse row, best first."""

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.evaluation.metrics import Z_95
from blendrec.kernels.shortlists import values_at
from blendrec.kernels.sparse import Rows


def ndcgs(hits: Rows, relevant: Ints, n: int) -> Floats:
    """Each user's nDCG. `hits` are lists with the value 1 at a hit; `relevant` counts the items."""
    longest = min(n, hits.width)
    discounts = 1 / np.log2(np.arange(longest) + 2)
    gains = hits.sums(hits.values * discounts[hits.ranks()])
    return gains / discounts.cumsum()[np.minimum(relevant, longest) - 1]


def user_scores(lists: Rows, relevant: Rows, n: int) -> dict[str, Floats]:
    """By measure, each user's score. Every user has a relevant item, whose value is 1."""
    hits = lists.with_values(values_at(relevant, lists))
    found, firsts = hits.sums(hits.values), np.zeros(len(lists))
    np.maximum.at(firsts, hits.owners(), hits.values / (1 + hits.ranks()))
    return {
        "ndcg": ndcgs(hits, relevant.counts, n),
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

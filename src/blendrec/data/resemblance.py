"""Whether query pairs look like rated pairs, or like a list of candidates.

Queries that were really rated are drawn like the ratings: from active users, popular items, and
items that go with the user's others. Each of these lifts a score above chance. The queries' lift is
compared with that of a sample of the rated pairs, and no rating's value is read.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from blendrec.arrays import Floats, Ints
from blendrec.data.ids import Ids, pair_keys

SAMPLE = 20_000  # Pairs of each file that are scored, and users that correlations come from.
HEAD = 256  # The most popular items, whose correlations are measured.
FULL = 0.9  # Of all users × items.
TOLERANCE = 0.3  # As a share of the rated pairs' lift.
SURE = 4  # Standard errors.
FEWEST_COMPARED = 10  # Rated pairs; fewer give no standard error.


class Verdict(NamedTuple):
    rated: bool
    reason: str


class _Scores:
    """Three scores of pairs, from a pattern that holds none of them."""

    def __init__(self, pattern: csr_array, rng: np.random.Generator) -> None:
        self.rng = rng
        self.activity = np.log1p(pattern.sum(axis=1))
        self.popularity = np.log1p(pattern.sum(axis=0))
        head = np.argsort(-self.popularity, kind="stable")[:HEAD]
        self.places = np.full(pattern.shape[1], len(head))  # Other items get a row of zeros.
        self.places[head] = np.arange(len(head))
        self.head_pattern = pattern[:, head]
        rows = self._centred(rng.permutation(pattern.shape[0])[:SAMPLE])
        rows -= rows.mean(axis=0)
        rows /= np.linalg.norm(rows, axis=0) + 1e-9
        self.correlations = np.zeros((len(head) + 1, len(head)), np.float32)
        self.correlations[:-1] = rows.T @ rows
        np.fill_diagonal(self.correlations, 0)

    def _centred(self, users: Ints) -> Floats:
        rows = self.head_pattern[users].toarray()
        return rows - rows.mean(axis=1, keepdims=True)

    def lifts(self, users: Ints, items: Ints) -> dict[str, Floats]:
        """By what a difference in it means, each pair's score less that of a chance pair."""
        partners = self.correlations[self.places[items]]
        chance_partners = partners[self.rng.permutation(len(items))]
        affinity = np.einsum("ij,ij->i", self._centred(users), partners - chance_partners)
        return {
            "users are more or less active than": self.activity[users] - self.activity.mean(),
            "items are more or less popular than": self.popularity[items] - self.popularity.mean(),
            "items suit their users better or worse than": affinity,
        }


def _differ(asked: Floats, rated: Floats) -> bool:
    gap = abs(asked.mean() - rated.mean())
    error = np.sqrt(rated.var() * (1 / len(asked) + 1 / len(rated)))
    return bool(gap > max(TOLERANCE * abs(rated.mean()), SURE * error))


def judge_queries(queries: pd.DataFrame, ratings: pd.DataFrame) -> Verdict:
    """Queries count as rated unless they clearly differ from the rated pairs."""
    users, items = (Ids.among(ratings[side], queries[side]) for side in ("user", "item"))
    shape = len(users), len(items)
    rated, asked = (
        np.sort(pair_keys(users.indices(table["user"]), items.indices(table["item"]), shape[1]))
        for table in (ratings, queries)
    )
    is_first = np.append(True, asked[1:] != asked[:-1])
    is_unrated = rated[np.searchsorted(rated, asked).clip(max=len(rated) - 1)] != asked
    asked = asked[is_first & is_unrated]
    if len(rated) + len(asked) >= FULL * shape[0] * shape[1]:
        return Verdict(False, "with the ratings, they fill the whole matrix")
    if not len(asked):
        return Verdict(False, "the ratings hold every one of them")

    rng = np.random.default_rng(0)
    aside = rng.choice(len(rated), min(SAMPLE, len(rated) // 10 + 1), replace=False)
    kept = np.divmod(np.delete(rated, aside), shape[1])
    scores = _Scores(csr_array((np.ones(len(kept[0]), np.float32), kept), shape=shape), rng)
    sample = rng.choice(asked, min(SAMPLE, len(asked)), replace=False)
    asked_lifts = scores.lifts(*np.divmod(sample, shape[1]))
    rated_lifts = scores.lifts(*np.divmod(rated[aside], shape[1]))
    for meaning, lifts in asked_lifts.items():
        if len(aside) >= FEWEST_COMPARED and _differ(lifts, rated_lifts[meaning]):
            return Verdict(False, f"their {meaning} the ratings'")
    return Verdict(True, "they are spread over users and items as the ratings are")

"""The table of how well the blend, each ranker and popularity find held-out items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from blendrec.arrays import Floats
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.top import Lister, Predict, as_rows, top_lists
from blendrec.evaluation.differences import Scores, ndcg_differences
from blendrec.evaluation.lists import margin, user_scores, variety
from blendrec.evaluation.relevant import Relevant
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import FittedRanker
from blendrec.rankers.settings import Order

MOST_USERS = 10_000  # Known ones, and new ones.
MOST_PAIRS = 5_000_000  # For the order by rating, which scores every item.
MEASURES = ["ndcg", "recall", "precision", "mrr", "hit_rate"]
COLUMNS = [
    *("order", "ndcg", "recall", "coverage", "n", "users", "rows", "family"),
    *("precision", "mrr", "hit_rate", "novelty", "ndcg_low", "ndcg_high"),
    *("behind", "behind_low", "behind_high"),
    *(f"{name}_new" for name in [*MEASURES, "users"]),
]


@dataclass(frozen=True)
class Judges:
    """A sample of the held-out users who have something to find."""

    known: Relevant
    new: Relevant

    @classmethod
    def of(cls, lister: Lister, held_out: Relevant, most: int = MOST_USERS) -> Self:
        counts = held_out.open_to_lists(lister.histories, lister.panel.repeats)
        if lister.liked is not None:
            counts &= held_out.items.values > lister.liked
        found = held_out.where(counts)
        is_known = lister.histories.events.counts[found.users] > 0
        parts = (found.take(np.flatnonzero(own)) for own in (is_known, ~is_known))
        return cls(*(own.sampled(most) for own in parts))

    def first(self, count: int) -> Self:
        parts = (own.take(np.arange(min(len(own), count))) for own in (self.known, self.new))
        return type(self)(*parts)


def lists_of(
    lister: Lister, predict: Predict | None, asked: Relevant, n: int, order: Order = "chance"
) -> Rows:
    users, places = np.unique(asked.users, return_inverse=True)  # Unknown users share one list.
    blocks = top_lists(lister, predict, users, n, order)
    return as_rows(blocks, len(users), lister.histories.n_items).take(places)


def _scores(
    lister: Lister, predict: Predict | None, judges: Judges, n: int, order: Order = "chance"
) -> tuple[dict[str, Any], Floats]:
    """A row of the table, and each known user's nDCG."""
    row: dict[str, Any] = {"users": len(judges.known), "users_new": len(judges.new)}
    each = np.empty(0)
    if len(judges.known):
        lists = lists_of(lister, predict, judges.known, n, order)
        scores = user_scores(lists, judges.known.items, n)
        row |= {name: own.mean() for name, own in scores.items()}
        row |= variety(lists, lister.panel.item_counts, len(lister.histories) - 1)
        each, half = scores["ndcg"], margin(scores["ndcg"])
        row |= {"ndcg_low": row["ndcg"] - half, "ndcg_high": row["ndcg"] + half}
    if len(judges.new):
        scores = user_scores(lists_of(lister, predict, judges.new, n, order), judges.new.items, n)
        row |= {f"{name}_new": own.mean() for name, own in scores.items()}
    return row, each


def scores_alone(
    lister: Lister, rankers: dict[str, FittedRanker], judges: Judges, n: int
) -> tuple[dict[str, Any], Floats]:
    """Of one ranker, or with none, of popularity."""
    panel = replace(lister.panel, rankers=rankers)
    return _scores(replace(lister, panel=panel, blend=ListBlend.of_one(*rankers)), None, judges, n)


def ranking_scores(
    lister: Lister,
    predict: Predict | None,
    rankers: Mapping[str, FittedRanker],
    judges: Judges,
    n: int,
    rows: str,
) -> Scores:
    """The blend's orders, and then the others, best first. `rows` says what was held out.

    `behind` is the nDCG of the order `chance` less this one's, on the same users.
    """
    if lister.liked is not None:
        rows += f" above {lister.liked:g}"
    if not len(judges.known) + len(judges.new):
        return Scores(pd.DataFrame(columns=COLUMNS), ndcg_differences({}, rows))
    found = {("chance", "blend"): _scores(lister, predict, judges, n)}
    if predict:
        few = judges.first(1 + MOST_PAIRS // lister.histories.n_items)
        found["rating", "blend"] = _scores(lister, predict, few, n, "rating")
    others = {
        (x, own.family): scores_alone(lister, {x: own}, judges, n) for x, own in rankers.items()
    }
    others["popularity", "popularity"] = scores_alone(lister, {}, judges, n)
    found |= sorted(others.items(), key=lambda item: -item[1][0].get("ndcg", 0))
    table, blends = [], found["chance", "blend"][1]
    for (name, family), (row, each) in found.items():
        if name != "chance" and len(each):
            gaps = blends[: len(each)] - each
            mean, half = gaps.mean(), margin(gaps)
            row |= {"behind": mean, "behind_low": mean - half, "behind_high": mean + half}
        table.append(row | {"order": name, "family": family, "n": n, "rows": rows})
    paired = {name: each for (name, _), (_, each) in found.items() if len(each) == len(blends)}
    return Scores(pd.DataFrame(table, columns=COLUMNS), ndcg_differences(paired, rows))


def score_test_lists(
    lister: Lister,
    predict: Predict | None,
    rankers: Mapping[str, FittedRanker],
    held_out: Relevant,
    n: int,
    rows: str,
) -> Scores:
    """On every user of a test file, and not on a sample."""
    judges = Judges.of(lister, held_out, most=len(held_out))
    return ranking_scores(lister, predict, rankers, judges, n, rows)

"""Each user's top items, computed in blocks of bounded size."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints, Mask
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.candidates import PROPOSED
from blendrec.blend.lists.panel import Panel
from blendrec.data.histories import Histories
from blendrec.kernels.normal import chances_above
from blendrec.kernels.shortlists import best_first, first_open, joined, values_at
from blendrec.kernels.sparse import Rows
from blendrec.rankers.settings import Order
from blendrec.rankers.shared.links import power
from blendrec.ratings import Pairs

BLOCK_PAIRS = 1 << 19
GROWTH = 4
RATED_FIRST = 3  # A multiple of the list's length.
ROUNDING = 0.9999  # A prediction may come out this much lower in another batch.

Block = dict[str, np.ndarray]

Predict = Callable[[Pairs], Mapping[str, Floats]]
"""`prediction` and `std` for pairs."""


@dataclass(frozen=True)
class Lister:
    """All that a list needs besides predicted ratings."""

    histories: Histories
    panel: Panel
    blend: ListBlend
    liked: float | None = None  # With ratings: just below the lowest liked one.
    # The chances of a pick and of liking both lean to hits, so their product is divided by this
    # power of the item's count.
    hit_damping: float = 0.1


def _lengths(lister: Lister, n: int) -> list[int]:
    """What each ranker proposes for each stretch of a list. Together they fill it."""
    lengths = [PROPOSED]
    while lengths[-1] < min(n, len(lister.panel.popular)):
        lengths.append(GROWTH * lengths[-1])
    return lengths


def _stretches(lister: Lister, users: Ints, n: int, passing: Mask | None) -> Iterator[Rows]:
    """The blend's shortlists, and then ever more of the items that it has not given yet."""
    asked, panel, blend = lister.histories.take(users), lister.panel, lister.blend
    given = blend.shortlists(panel.candidates(asked, PROPOSED, blend.reads_hints, passing))
    yield given
    for length in _lengths(lister, n)[1:]:
        found = panel.candidates(asked, length, blend.reads_hints, passing)
        best, _ = best_first(found.items.with_values(blend.mixed(found)), length)
        yield best.where(values_at(given, best) == 0)
        given = joined([given, best])


def _rated(lister: Lister, predict: Predict, users: Ints, items: Ints) -> Block:
    columns = predict(Pairs(users, items))
    prediction, spread = columns["prediction"], np.maximum(columns["std"], 1e-20)
    liked = chances_above(prediction, spread, np.array([[lister.liked]], np.float32))[0]
    return {"prediction": prediction, "chance_liked": liked}


def _block(items: Rows, n: int, details: Block) -> Block:
    best, entries = best_first(items, n)
    found = {"row": best.owners(), "item": best.columns, "score": best.values}
    return found | {name: own[entries] for name, own in details.items()}


def _picked_and_liked(lister: Lister, predict: Predict, users: Ints, picks: Rows, n: int) -> Block:
    """A score is at most the chance of the pick, so beyond the likeliest, few need a prediction."""
    damped = picks.values * power(lister.panel.item_counts[picks.columns], -lister.hit_damping)
    picks, _ = best_first(picks.with_values(damped), picks.width)
    owners, count = users[picks.owners()], len(picks.columns)
    details = {name: np.zeros(count, np.float32) for name in ("prediction", "chance_liked")}

    def rate(entries: Ints) -> Rows:
        if len(entries):
            found = _rated(lister, predict, owners[entries], picks.columns[entries])
            for name, own in found.items():
                details[name][entries] = own
        return picks.with_values(picks.values * details["chance_liked"])

    is_likely = picks.ranks() < RATED_FIRST * n
    best, _ = best_first(rate(np.flatnonzero(is_likely)), n)
    floors, is_full = np.zeros(len(picks)), best.counts == n
    floors[is_full] = ROUNDING * best.values[best.starts[1:][is_full] - 1]
    may_enter = ~is_likely & (picks.values >= picks.spread(floors))
    return _block(rate(np.flatnonzero(may_enter)), n, details)


def merged(parts: Sequence[Block]) -> Block:
    """By row, and within a row, one part after another."""
    order = np.argsort(np.concatenate([part["row"] for part in parts]), kind="stable")
    return {key: np.concatenate([part[key] for part in parts])[order] for key in parts[0]}


def ranks_in(rows: Ints) -> Ints:
    """Each entry's place in its row, from 1. The rows are sorted."""
    return 1 + np.arange(len(rows)) - np.searchsorted(rows, rows)


def _by_chance(
    lister: Lister, predict: Predict | None, users: Ints, n: int, passing: Mask | None
) -> Block:
    """A later stretch is scaled down where it must be, so that scores never rise along a list."""
    parts: list[Block] = []
    lowest = np.full(len(users), np.inf, np.float32)
    for picks in _stretches(lister, users, n, passing):
        if predict is None:
            part = _block(picks, n, {})
        else:
            part = _picked_and_liked(lister, predict, users, picks, n)
        rows, scores = part["row"], part["score"]
        if parts:
            highest, ceilings = scores[np.searchsorted(rows, rows)], lowest[rows]
            is_above = highest > ceilings
            scores[is_above] = ceilings[is_above] * (scores[is_above] / highest[is_above])
        np.minimum.at(lowest, rows, scores)
        parts.append(part)
    return merged(parts)


def _by_rating(
    lister: Lister, predict: Predict, users: Ints, n: int, passing: Mask | None
) -> Block:
    barred = lister.panel.barred(lister.histories.take(users), passing)
    items = first_open(lister.panel.popular, barred, len(lister.panel.popular))
    details = _rated(lister, predict, users[items.owners()], items.columns)
    return _block(items.with_values(details["prediction"]), n, details)


def top_lists(
    lister: Lister,
    predict: Predict | None,
    users: Ints,
    n: int,
    order: Order = "chance",
    passing: Mask | None = None,
) -> Iterator[Block]:
    """Blocks with `row`, the user's position in `users`, and `rank`, `item` and `score`.

    With `predict` they have `prediction` and `chance_liked` too. Then the score by `chance` is that
    of picking the item times that of liking it, and by `rating` it is the prediction. Either way a
    shorter list is the start of a longer one. Only items that are `passing` are candidates.
    """
    users, n_items = users.astype(np.int32), lister.histories.n_items
    n = min(n, n_items if passing is None else max(int(passing.sum()), 1))
    pooled = _lengths(lister, n)[-1] * max(len(lister.panel.rankers), 8)
    step = max(1, BLOCK_PAIRS // (min(pooled, n_items) if order == "chance" else n_items))

    def block(a: int, b: int) -> Block:
        if order == "rating" and predict:
            found = _by_rating(lister, predict, users[a:b], n, passing)
        else:
            found = _by_chance(lister, predict, users[a:b], n, passing)
        rows = found.pop("row")
        ranks = ranks_in(rows)
        found = {"row": a + rows, "rank": ranks} | found
        return {key: column[ranks <= n] for key, column in found.items()}

    yield from parallel.in_turn(block, parallel.blocks(len(users), step) if len(users) else [0, 0])


def as_rows(blocks: Iterator[Block], count: int, n_items: int) -> Rows:
    """The lists of `count` users."""
    parts = list(blocks)
    rows, items, scores = (np.concatenate([x[k] for x in parts]) for k in ("row", "item", "score"))
    return Rows(np.searchsorted(rows, np.arange(count + 1)), items, scores, n_items)

"""Each user's top items, computed in blocks of bounded size."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.data.dataset import Dataset
from blendrec.kernels.normal import chances_above
from blendrec.kernels.sparse import Rows
from blendrec.rankers.likes import like_threshold
from blendrec.rankers.picks import PickScorer
from blendrec.rankers.settings import Order, PickerSettings
from blendrec.rankers.similar import SimilarItems
from blendrec.ratings import Pairs

BLOCK_PAIRS = 1 << 19
SHORTLIST = 5  # The first candidates by chance, as a multiple of the list's length.
FEWEST_CANDIDATES = 50
GROWTH = 4
ROUNDING = 0.9999  # A score may come out this much lower in another batch.

Block = dict[str, np.ndarray]

Predict = Callable[[Pairs], Mapping[str, Floats]]
"""`prediction` and `std` for pairs."""


@dataclass(frozen=True)
class Ranker:
    """All that a list needs besides predicted ratings."""

    seen: Rows  # Each user's items, which no list holds.
    picks: PickScorer
    liked: float  # Predictions are compared with this: just below the lowest liked rating.

    @classmethod
    def fit(cls, settings: PickerSettings, data: Dataset, similar: SimilarItems) -> Self:
        picks = PickScorer.fit(settings, data.listed_known, similar)
        return cls(similar.by_user, picks, like_threshold(data.train.values, settings.like))


def _unseen(ranker: Ranker, users: Ints) -> Ints:
    """Every item, with -1 for those that the user has seen."""
    seen = ranker.seen
    open_to = np.ones((len(users), seen.width), bool)
    for row, user in enumerate(users):
        open_to[row, seen.columns[seen.starts[user] : seen.starts[user + 1]]] = False
    return np.where(open_to[:, ranker.picks.popular], ranker.picks.popular, np.int32(-1))


def _best(
    ranker: Ranker, predict: Predict, users: Ints, items: Ints, picks: Floats | None, n: int
) -> Block:
    """The `n` best of each user's row of `items`, by chance if `picks` are given."""
    rows, slots = np.nonzero(items >= 0)
    columns = predict(Pairs(users[rows], items[rows, slots]))
    prediction, spread = columns["prediction"], np.maximum(columns["std"], 1e-20)
    liked = chances_above(prediction, spread, np.array([[ranker.liked]], np.float32))[0]
    score = prediction if picks is None else picks[rows, slots].clip(0, 1) * liked

    costs, sources = np.full(items.shape, np.inf, np.float32), np.full(items.shape, -1)
    costs[rows, slots], sources[rows, slots] = -score, np.arange(len(rows))
    best = np.take_along_axis(sources, np.argsort(costs, axis=1, kind="stable")[:, :n], axis=1)
    chosen = best[best >= 0]
    return {
        "row": rows[chosen],
        "rank": 1 + np.nonzero(best >= 0)[1],
        "item": items[rows[chosen], slots[chosen]],
        "score": score[chosen],
        "prediction": prediction[chosen],
        "chance_liked": liked[chosen],
    }


def _in_blocks(ranker: Ranker, count: int, length: int) -> Iterator[Ints]:
    """The numbers up to `count`, in runs whose users can have `length` candidates each."""
    step = max(1, BLOCK_PAIRS // min(length, ranker.seen.width))
    return (np.arange(start, min(start + step, count)) for start in range(0, max(count, 1), step))


def _by_chance(
    ranker: Ranker, predict: Predict, users: Ints, n: int, length: int, floors: Floats
) -> Block:
    """The best of a shortlist, which grows for each user until no item beyond it could get in.

    A score is at most the chance of the pick, so that of the shortlist's last item bounds them all.
    `floors` are scores that each user's list is known to reach.
    """
    items, picks = ranker.picks.shortlists(ranker.seen, users, length)
    items[picks.clip(min=0) < floors[:, None]] = -1
    order = np.lexsort((items, -picks))  # Equal picks come in an order that `length` cannot change.
    items = np.take_along_axis(items, order, axis=1)
    found = _best(ranker, predict, users, items, picks, n)
    if length >= len(ranker.picks.popular):
        return found
    last = found["rank"] == n
    rows, reached = found["row"][last], found["score"][last] * ROUNDING
    is_open = reached <= picks[rows, -1]
    unsettled, floors = rows[is_open], reached[is_open]
    if not len(unsettled):
        return found
    settled = ~np.isin(found["row"], unsettled)
    parts = [{key: column[settled] for key, column in found.items()}]
    for some in _in_blocks(ranker, len(unsettled), GROWTH * length):
        rows = unsettled[some]
        longer = _by_chance(ranker, predict, users[rows], n, GROWTH * length, floors[some])
        parts.append(longer | {"row": rows[longer["row"]]})
    order = np.argsort(np.concatenate([part["row"] for part in parts]), kind="stable")
    return {key: np.concatenate([part[key] for part in parts])[order] for key in found}


def top_lists(
    ranker: Ranker, predict: Predict, users: Ints, n: int, order: Order
) -> Iterator[Block]:
    """Blocks of rows with `user`, `rank`, `item`, `score`, `prediction` and `chance_liked`.

    `row` is the user's position in `users`.

    By `chance`, the score is the chance of picking the item times the chance of liking it. By
    `rating`, it is the predicted rating. Either way a list holds the best of all unseen items, so a
    shorter list is the start of a longer one.
    """
    length = max(SHORTLIST * n, FEWEST_CANDIDATES) if order == "chance" else ranker.seen.width
    for rows in _in_blocks(ranker, len(users), length):
        block = users[rows].astype(np.int32)
        if order == "chance":
            found = _by_chance(ranker, predict, block, n, length, floors=np.zeros(len(block)))
        else:
            found = _best(ranker, predict, block, _unseen(ranker, block), None, n)
        yield found | {"row": rows[found["row"]], "user": block[found["row"]]}

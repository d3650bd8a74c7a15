"""Each user's top items, computed in blocks of bounded size."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.models.ordinal import chances_above
from blendrec.ranking.picker import Picker
from blendrec.ranking.settings import Order

BLOCK_PAIRS = 1 << 19
SHORTLIST = 5  # Candidates by chance, as a multiple of the list's length.
FEWEST_CANDIDATES = 50

Describe = Callable[[Ints, Ints], Mapping[str, Floats]]
"""`prediction` and `std` for pairs of indices."""


def _unseen(picker: Picker, users: Ints) -> Ints:
    """Every item, with -1 for those that the user has seen."""
    seen = picker.seen
    open_to = np.ones((len(users), seen.width), bool)
    for row, user in enumerate(users):
        open_to[row, seen.columns[seen.starts[user] : seen.starts[user + 1]]] = False
    return np.where(open_to[:, picker.popular], picker.popular, np.int32(-1))


def top_lists(
    picker: Picker, describe: Describe, users: Ints, n: int, order: Order
) -> Iterator[dict[str, np.ndarray]]:
    """Blocks of rows with `user`, `rank`, `item`, `score`, `prediction` and `chance_liked`.

    `row` is the user's position in `users`.

    By `chance`, the score is the chance of picking the item times the chance of liking it, over a
    shortlist by the first. By `rating`, it is the predicted rating, over every unseen item.
    """
    length = max(SHORTLIST * n, FEWEST_CANDIDATES) if order == "chance" else picker.seen.width
    step = max(1, BLOCK_PAIRS // min(length, picker.seen.width))
    for start in range(0, max(len(users), 1), step):
        block = users[start : start + step].astype(np.int32)
        if order == "chance":
            items, picks = picker.shortlists(block, length)
        else:
            items = _unseen(picker, block)
        rows, slots = np.nonzero(items >= 0)
        columns = describe(block[rows], items[rows, slots])
        prediction, spread = columns["prediction"], np.maximum(columns["std"], 1e-20)
        liked = chances_above(prediction, spread, np.array([[picker.liked]], np.float32))[0]
        score = picks[rows, slots].clip(0, 1) * liked if order == "chance" else prediction

        costs, sources = np.full(items.shape, np.inf, np.float32), np.full(items.shape, -1)
        costs[rows, slots], sources[rows, slots] = -score, np.arange(len(rows))
        best = np.take_along_axis(sources, np.argsort(costs, axis=1, kind="stable")[:, :n], axis=1)
        chosen = best[best >= 0]
        yield {
            "row": start + rows[chosen],
            "user": block[rows[chosen]],
            "rank": 1 + np.nonzero(best >= 0)[1],
            "item": items[rows[chosen], slots[chosen]],
            "score": score[chosen],
            "prediction": prediction[chosen],
            "chance_liked": liked[chosen],
        }

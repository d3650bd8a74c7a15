"""Which items of a history put each item on a list."""

from dataclasses import replace

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.blend.lists.candidates import HINT, add_weighted
from blendrec.blend.lists.top import Lister
from blendrec.data.histories import Histories
from blendrec.kernels.shortlists import best_first, row_maxima
from blendrec.kernels.sparse import Rows

PAIRS_AT_ONCE = 1 << 16  # Of an event and a listed item.
LEAST_SHARE = 0.25  # Of the strongest reason's pull.


def _part_of_sum(lister: Lister, asked: Histories, items: Rows, is_personal: bool) -> Floats:
    """What the personal rankers, or else the others, add to the blend's weighted sum."""
    rankers, weights = {}, {}
    for key, weight in lister.blend.weights.items():
        name = key.partition(HINT)[0]
        if lister.panel.rankers[name].ranker.is_personal == is_personal:
            rankers[name], weights[key] = lister.panel.rankers[name], weight
    with_hints = any(HINT in key for key in weights)
    scores = replace(lister.panel, rankers=rankers).scores(asked, items, with_hints)
    return add_weighted(np.zeros(len(items.columns), np.float32), scores, weights)


def _strongest(lister: Lister, asked: Histories, lists: Rows, most: int) -> Rows:
    personal = _part_of_sum(lister, asked, lists, is_personal=True)
    is_trending = personal <= _part_of_sum(lister, asked, lists, is_personal=False)
    alone, owners = asked.each_item_alone(), asked.pattern.owners()
    starts, entries = lists.entries(owners)
    pulls = _part_of_sum(lister, alone, lists.take(owners), is_personal=True)
    by_event = Rows(starts, entries.astype(np.int32), pulls, len(lists.columns))
    best, _ = best_first(by_event.where((pulls > 0) & ~is_trending[entries]).transposed(), most)
    best = best.where(best.values >= LEAST_SHARE * row_maxima(best, best.values))
    return replace(best, columns=asked.pattern.columns[best.columns], width=asked.n_items)


def reasons(lister: Lister, users: Ints, lists: Rows, most: int) -> Rows:
    """For each entry of `lists`, the user's items that alone would give it the highest sum.

    An entry that owes most of its sum to what is trending has none.
    """
    work = np.append(0, (lister.histories.events.counts[users] * lists.counts).cumsum())
    bounds = np.append(np.unique(work[:-1] // PAIRS_AT_ONCE, return_index=True)[1], len(users))

    def block(a: int, b: int) -> Rows:
        asked = lister.histories.take(users[a:b])
        return _strongest(lister, asked, lists.take(np.arange(a, b)), most)

    return Rows.stacked(parallel.run(block, bounds) or [Rows.empty(0, lists.width)])

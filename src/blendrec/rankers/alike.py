"""Items with features like those of an item that nobody has picked."""

from dataclasses import replace

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.kernels.sparse import Rows

MOST_CANDIDATES = 10_000  # The most picked items, so that the time is linear in the catalogue.


@kernel
def _best_products(
    wanted: tuple, postings: tuple, others: Ints, items: Ints, scores: Floats
) -> None:
    (own, starts, columns, values), (posting_starts, places, weights) = wanted, postings
    products = np.empty(len(others), np.float32)
    for row, item in enumerate(own):
        products[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            first, last = posting_starts[column], posting_starts[column + 1]
            for at in range(np.uint64(first), np.uint64(last)):
                products[np.uint32(places[at])] += value * weights[at]
        best, best_scores = items[row], scores[row]
        for place, product in enumerate(products):
            if product > max(best_scores[-1], 0) and others[place] != item:
                offer(others[place], product, best, best_scores)


def unit_rows(rows: Rows) -> Rows:
    lengths = np.sqrt(rows.sums(np.square(rows.values))).astype(np.float32)
    return replace(rows, values=rows.values / np.repeat(lengths, rows.counts))


def look_alike(features: Rows, counts: Ints, wanted: Ints, items: Ints, scores: Floats) -> None:
    """Fill each wanted item's row with the best cosines. A tie goes to the more picked item."""
    others = np.argsort(-counts, kind="stable")[:MOST_CANDIDATES].astype(np.int32)
    postings = unit_rows(features.take(others)).transposed()

    def work(a: int, b: int) -> None:
        own = unit_rows(features.take(wanted[a:b]))
        asked = wanted[a:b], own.starts, own.columns, own.values
        lists = postings.starts, postings.columns, postings.values
        _best_products(asked, lists, others, items[a:b], scores[a:b])

    parallel.run(work, parallel.blocks(len(wanted), 1024))

"""Cosines of items' features."""

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints, Mask
from blendrec.kernels.products import best_of_product
from blendrec.kernels.shortlists import Barred, values_at
from blendrec.kernels.sparse import Rows, unit_rows

MOST_CANDIDATES = 10_000  # The most picked items, so that the time is linear in the catalogue.
TIE_BREAK = 1e-4  # The share that an unpicked item loses, so that a tie goes to the more picked.
ITEMS_AT_ONCE = 128


def look_alike(features: Rows, counts: Ints, wanted: Ints, n: int, passing: Mask | None) -> Rows:
    """For each wanted item, the `n` others with the best cosines, in no order."""
    others = np.argsort(-counts, kind="stable").astype(np.int32)
    others = (others if passing is None else others[passing[others]])[:MOST_CANDIDATES]
    shares = 1 - TIE_BREAK / np.log2(2 + counts[others])
    postings = unit_rows(features.take(others)).scaled(rows=shares).transposed()
    postings = Rows(postings.starts, others[postings.columns], postings.values, len(features))
    themselves = Barred(Rows.identity(len(features)).take(wanted))
    return best_of_product(unit_rows(features.take(wanted)), postings, n, themselves)


def cosines(features: Rows, pairs: Rows) -> Floats:
    """For each entry of `pairs`, which has a row per item."""
    units = unit_rows(features)

    def block(a: int, b: int) -> Floats:
        rows = np.arange(a, b)
        own = pairs.take(rows)
        others = units.take(own.columns)
        by_item = Rows(others.starts[own.starts], others.columns, others.values, others.width)
        return others.sums(values_at(units.take(rows), by_item) * others.values)

    return np.concatenate(parallel.run(block, parallel.blocks(len(pairs), ITEMS_AT_ONCE)))

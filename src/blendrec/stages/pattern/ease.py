"""EASE (Steck, 2019): a ridge regression of each item's column of the pattern on all the others.

It needs a dense inverse, so it covers the most popular items only: the head.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.kernels.linalg import ridge_inverse, sparse_cross
from blendrec.kernels.sparse import Rows, Runs, most_popular, places_of, restricted, runs_of


@kernel
def _products(own: Ints, inverse: Floats, wanted: Ints, out: Floats) -> None:
    """`out[wanted] = inverse[own].sum(0)[wanted]`. Both routes add in the same order."""
    if 12 * len(wanted) > len(out):
        out[:] = 0
        for item in own:
            line = inverse[item]
            for column in range(len(out)):
                out[column] += line[column]
    else:
        for column in wanted:
            line, total = inverse[column], np.float32(0)
            for item in own:
                total += line[np.uint32(item)]
            out[column] = total


@kernel
def _leverages(starts: Ints, columns: Ints, inverse: Floats, out: Floats) -> None:
    products = np.empty(len(inverse), np.float32)
    for row in range(len(out)):
        own = columns[starts[row] : starts[row + 1]]
        _products(own, inverse, own, products)
        out[row] = 0
        for item in own:
            out[row] += products[item]


@kernel
def _scores(
    starts: Ints,
    columns: Ints,
    leverages: Floats,
    inverse: Floats,
    groups: Ints,
    wanted: Ints,
    out: Floats,
) -> None:
    products, owned = np.empty(len(inverse), np.float32), np.zeros(len(inverse), np.float32)
    for row in range(len(leverages)):
        if groups[row] == groups[row + 1]:
            continue
        own, boost = columns[starts[row] : starts[row + 1]], 1 / (1 - leverages[row])
        _products(own, inverse, wanted[groups[row] : groups[row + 1]], products)
        for item in own:
            owned[item] = 1
        for pair in range(groups[row], groups[row + 1]):
            item = wanted[pair]
            pull = boost * products[item]
            out[pair] = owned[item] - pull / (inverse[item, item] + pull * products[item])
        for item in own:
            owned[item] = 0


@dataclass(frozen=True)
class Ease:
    """With P = (XᵀX + ridge·I)⁻¹, the score of item i for the row x is x_i − (Px)_i / P_ii."""

    head: Ints
    places: Ints
    inverse: Floats

    @classmethod
    def fit(cls, rows: Rows, limit: int, ridge: float) -> Self:
        head = most_popular(rows, limit)
        places = places_of(head, rows.width)
        inside = restricted(rows, places)
        return cls(head, places, ridge_inverse(sparse_cross(inside, inside), ridge))

    def leverages(self, inside: Rows) -> Floats:
        """xᵀPx for rows that were fitted, already `restricted` to the head."""
        out = np.empty(len(inside), np.float32)
        parallel.run(
            lambda a, b: _leverages(inside.starts[a:], inside.columns, self.inverse, out[a:b]),
            parallel.balanced(inside.starts),
        )
        return out.clip(0, 0.999)

    def grouped(self, users: Ints, items: Ints) -> tuple[Ints, Runs, Ints]:
        """The pairs with a head item, by user: their positions, the users' runs, their places."""
        chosen = np.flatnonzero(self.places[items] >= 0).astype(np.int32)
        runs, order = runs_of(users[chosen])
        chosen = chosen[order]
        return chosen, runs, self.places[items[chosen]]

    def scores(self, inside: Rows, leverages: Floats, runs: Runs, wanted: Ints) -> Floats:
        """Scores of `grouped` pairs, as if each user had been left out of the fit.

        Removing a row is a rank-one change of P. So a pair scores alike in the pattern or out of
        it, which lets training pairs stand for the pairs to predict.
        """
        out = np.empty(len(wanted), np.float32)

        def work(a: int, b: int) -> None:
            first, last = runs.first + a, runs.first + b
            own = inside.starts[first:], inside.columns, leverages[first:last]
            _scores(*own, self.inverse, runs.starts[a:], wanted, out)

        parallel.run(work, parallel.balanced(runs.starts))
        return out

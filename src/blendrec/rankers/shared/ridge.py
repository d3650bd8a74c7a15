"""Links from a ridge regression of every item on the items of a history.

It is exact among the head: the sources with the most entries. The rest are rare beside their
penalty, so each is regressed on as if there were no others. Nothing is dense but head × head.
"""

import numpy as np
from pydantic import Field

from blendrec import parallel
from blendrec.arrays import Floats
from blendrec.kernels.linalg import ridge_inverse, sparse_cross, sparse_product
from blendrec.kernels.products import best_of_dense
from blendrec.kernels.sparse import Rows, most_popular, places_of, restricted
from blendrec.rankers.shared.links import LinkParams, strongest_links
from blendrec.runtime.cost import Cost, Shape

SOURCES_AT_ONCE = 32


class RidgeParams(LinkParams):
    head: int = Field(2048, ge=1, description="How many popular items are solved together.")

    def cost(self, shape: Shape) -> Cost:
        head = min(self.head, shape.items)
        seconds = 1e-10 * head**3 + 2e-9 * head * (shape.ratings + 4 * shape.items)
        return Cost(16 * head**2 + 2000 * shape.items, seconds).plus(super().cost(shape))


def ridge_links(
    sources: Rows, targets: Rows, penalties: Floats, params: RidgeParams, without_self: bool = False
) -> Rows:
    """The largest entries of (XᵀX + diag(penalties))⁻¹ XᵀY, for sources X and targets Y.

    `without_self` is for X = Y, and keeps an item out of its own regression.
    """
    head = most_popular(sources, params.head)
    if not len(head):
        return Rows.empty(sources.width, targets.width)
    places = places_of(head, sources.width)
    inside = restricted(sources, places)
    inverse = ridge_inverse(sparse_cross(inside, inside), penalties[head], np.float32)
    scales = np.ones(targets.width, np.float32)
    if without_self:
        scales[head] = 1 / (penalties[head] * inverse.diagonal())
    by_target = targets.transposed().scaled(rows=scales)

    def head_links(a: int, b: int) -> Rows:
        weights = sparse_product(by_target, sparse_product(inside, inverse[:, a:b]))
        weights[head[a:b], np.arange(b - a)] = 0
        return best_of_dense(weights.T, params.links, by_size=True)

    parts = parallel.run(head_links, parallel.blocks(len(head), SOURCES_AT_ONCE))
    squares = np.bincount(sources.columns, np.square(sources.values), sources.width)
    outside = sources.where(places[sources.columns] < 0).scaled(columns=1 / (squares + penalties))
    parts.append(strongest_links(outside, targets, params.links))
    return Rows.stacked(parts).take(
        np.where(places < 0, len(head) + np.arange(len(places)), places)
    )

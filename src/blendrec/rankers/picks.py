"""The chance that a user picks an item, from the pattern alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.kernels.sparse import Rows
from blendrec.rankers.settings import PickerSettings
from blendrec.rankers.similar import SimilarItems
from blendrec.ratings import KnownPairs
from blendrec.stages.pattern.ease import Ease, most_popular

POPULARITY = 0.5
NEW_LINKS = 10


@kernel
def _shortlists(
    users: Ints,
    starts: Ints,
    seen: Ints,
    places: Ints,
    inverse: Floats,
    links: Ints,
    strengths: Floats,
    popular: Ints,
    priors: Floats,
    items: Ints,
    scores: Floats,
) -> None:
    products, scale = np.empty(len(inverse), np.float32), -1 / np.diag(inverse)
    linked = np.zeros(len(places), np.float32)  # -inf marks an item as seen or already offered.
    for row, user in enumerate(users):
        own, best, best_scores = seen[starts[user] : starts[user + 1]], items[row], scores[row]
        products[:] = 0
        damping = np.float32(1 / np.sqrt(max(len(own), 1)))
        for item in own:
            linked[item] = -np.inf
            if places[item] >= 0:
                line = inverse[places[item]]
                for place in range(len(products)):
                    products[place] += line[place]
            for slot in range(links.shape[1]):
                linked[links[item, slot]] += damping * strengths[item, slot]
        prior_weight = damping * damping
        reach = popular[: max(len(products), len(own) + len(best))]
        for place, item in enumerate(reach):
            score = linked[item] + prior_weight * priors[item]
            if place < len(products):
                score += max(products[place] * scale[place], np.float32(0))
            offer(item, score, best, best_scores)
            linked[item] = -np.inf
        for item in own:
            for other in links[item]:
                offer(other, linked[other] + prior_weight * priors[other], best, best_scores)
                linked[other] = -np.inf
        for item in reach:
            linked[item] = 0
        for item in own:
            linked[item] = 0
            for other in links[item]:
                linked[other] = 0


def _links_to(unpicked: Ints, similar: SimilarItems) -> tuple[Ints, Floats]:
    """For each item, the unpicked ones that look most like it, and their cosines."""
    every = np.arange(len(similar.items), dtype=np.int32)
    links = np.tile(every[:, None], NEW_LINKS)
    closeness = np.zeros(links.shape, np.float32)
    rows, slots = np.nonzero(np.isfinite(similar.scores[unpicked, :NEW_LINKS]))
    sources, cosines = similar.items[unpicked[rows], slots], similar.scores[unpicked[rows], slots]
    order = np.lexsort((-cosines, sources))
    ranks = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    kept, ranks = order[ranks < NEW_LINKS], ranks[ranks < NEW_LINKS]
    links[sources[kept], ranks] = unpicked[rows[kept]]
    closeness[sources[kept], ranks] = cosines[kept]
    return links, closeness


@dataclass(frozen=True)
class PickScorer:
    """EASE among the most popular items, plus direct links for the rest, plus popularity.

    A link's strength is the ridge regression of one item on another, as if there were no others.
    Popularity counts for less the more the user has picked; it is all there is for a new user.
    An item that nobody has picked counts as picked once, by a user of the items that look like it.
    """

    ease: Ease
    links: Ints
    strengths: Floats
    popular: Ints  # Every item that was picked or has features, the most picked first.
    priors: Floats

    @classmethod
    def fit(cls, settings: PickerSettings, known: KnownPairs, similar: SimilarItems) -> Self:
        counts, links = known.by_item.counts, similar.items
        ridge = settings.ridge or 0.7 * len(known) ** 0.5
        ease = Ease.fit(known.by_user, settings.head, ridge)
        outside = (ease.places[:, None] < 0) | (ease.places[links] < 0)
        strengths = np.where(outside, similar.support, 0) / (counts[:, None] + ridge)
        popular = most_popular(known.by_user, known.n_items)
        if similar.features is not None:
            unpicked = np.flatnonzero((counts == 0) & (similar.features.counts > 0))
            more_links, closeness = _links_to(unpicked, similar)
            links = np.hstack([links, more_links])
            strengths = np.hstack([strengths, closeness / (counts[:, None] + ridge)])
            popular, counts = np.append(popular, unpicked), np.maximum(counts, 1)
        shares = counts / (1 + np.count_nonzero(known.user_counts))
        priors = (POPULARITY * shares).astype(np.float32)
        return cls(ease, links, strengths.astype(np.float32), popular.astype(np.int32), priors)

    def by_popularity_alone(self) -> Self:
        places, inverse = np.full_like(self.ease.places, -1), np.empty((0, 0), np.float32)
        no_ease = replace(self.ease, places=places, inverse=inverse)
        return replace(self, ease=no_ease, strengths=np.zeros_like(self.strengths))

    def shortlists(self, seen: Rows, users: Ints, length: int) -> tuple[Ints, Floats]:
        """Each user's likeliest unseen items and their chances. Unused slots have the item -1."""
        shape, users = (len(users), min(length, len(self.popular))), users.astype(np.int32)
        items, scores = np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32)
        ease = seen.starts, seen.columns, self.ease.places, self.ease.inverse
        rest = self.links, self.strengths, self.popular, self.priors
        parallel.run(
            lambda a, b: _shortlists(users[a:b], *ease, *rest, items[a:b], scores[a:b]),
            parallel.blocks(len(users), 256),
        )
        return items, scores

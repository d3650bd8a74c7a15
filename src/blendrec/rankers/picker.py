"""The chance that a user picks an item, from the pattern alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.kernels.best import offer
from blendrec.rankers.settings import PickerSettings
from blendrec.rankers.similar import Alike, most_alike
from blendrec.ratings import Known, Ratings, Rows
from blendrec.stages.pattern.ease import Ease, most_popular

LINKS = 30
POPULARITY = 0.5
LIKED_QUANTILE = 0.6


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


@dataclass(frozen=True)
class Picker:
    """EASE among the most popular items, plus direct links for the rest, plus popularity.

    A link's strength is the ridge regression of one item on another, as if there were no others.
    Popularity counts for less the more the user has picked; it is all there is for a new user.
    """

    seen: Rows
    ease: Ease
    links: Ints
    strengths: Floats
    likeness: Floats  # With `support`, what `most_alike` said of each link.
    support: Ints
    popular: Ints  # Every item that anyone picked, the most picked first.
    priors: Floats
    liked: float  # Predictions are compared with this: just below the lowest liked rating.
    shared: Rows | None = None  # The fitted users' items, once `seen` is a new user's.

    @classmethod
    def fit(cls, settings: PickerSettings, known: Known, train: Ratings) -> Self:
        seen, counts = known.by_user, known.by_item.counts
        ridge = settings.ridge or 0.7 * len(known) ** 0.5
        ease = Ease.fit(seen, settings.head, ridge)
        popular = most_popular(seen, known.n_items).astype(np.int32)
        wanted = np.arange(known.n_items)
        links, likeness, shared = most_alike(seen, known.by_item, wanted, LINKS)
        outside = (ease.places[:, None] < 0) | (ease.places[links] < 0)
        strengths = shared * outside / (counts[:, None] + ridge)
        return cls(
            replace(seen, values=seen.values[:0]),
            ease,
            np.where(links < 0, wanted[:, None], links).astype(np.int32),
            strengths.astype(np.float32),
            likeness,
            shared,
            popular,
            (POPULARITY * counts / known.n_users).astype(np.float32),
            _liked(train.values, settings.like),
        )

    def shortlists(self, users: Ints, length: int) -> tuple[Ints, Floats]:
        """Each user's likeliest unseen items and their chances. Unused slots have the item -1."""
        shape, users = (len(users), min(length, len(self.popular))), users.astype(np.int32)
        items, scores = np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32)
        ease = self.seen.starts, self.seen.columns, self.ease.places, self.ease.inverse
        rest = self.links, self.strengths, self.popular, self.priors
        parallel.run(
            lambda a, b: _shortlists(users[a:b], *ease, *rest, items[a:b], scores[a:b]),
            parallel.blocks(len(users), 256),
        )
        return items, scores

    @property
    def everyone(self) -> Rows:
        return self.seen if self.shared is None else self.shared

    @cached_property
    def by_item(self) -> Rows:
        return replace(self.everyone, values=self.everyone.columns).transposed()

    def alike(self, items: Ints, n: int) -> Alike:
        if n > self.links.shape[1]:
            return most_alike(self.everyone, self.by_item, items, n)
        scores = self.likeness[items, :n]
        found = np.where(np.isfinite(scores), self.links[items, :n], -1)
        return Alike(found, scores, self.support[items, :n])


def _liked(ratings: Floats, like: float | None) -> float:
    """Midway between the lowest liked rating and the next one down."""
    if like is None:
        like = float(np.quantile(ratings, LIKED_QUANTILE, method="inverted_cdf"))
        if like == ratings.min() < ratings.max():  # Else every rating would count as liked.
            like = float(ratings[ratings > like].min())
    lower = ratings[ratings < np.float32(like)]
    return (like + float(lower.max())) / 2 if len(lower) else like - 0.5

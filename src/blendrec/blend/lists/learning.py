"""Learning a blend of rankers, and keeping only as much of it as wins on users it did not see."""

from collections.abc import Sequence

import numpy as np

from blendrec.arrays import Mask
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.boosting import boost
from blendrec.blend.lists.candidates import Weights
from blendrec.blend.lists.examples import Examples
from blendrec.blend.lists.mixture import best_member, even, mixture
from blendrec.blend.lists.reranker import RERANKED

MOST_USERS = 14_000  # Of all splits together.
FEWEST_USERS = 150  # With fewer, even which member is best is mostly chance.
FEWEST_IN_A_PART = 40
# Lists face the future, and part of what trees learn from a random holdout does not hold there.
RANDOM_TRUST = 0.5
JUDGING_EVERY = 4  # Of one split's users.


def _shortlisted(examples: Examples, weights: Weights) -> Examples:
    return examples.best(examples.candidates.mixed(weights), RERANKED).with_picks()


def _known(splits: Sequence[Examples]) -> tuple[Examples, Mask]:
    """The users with a history, and which of them judge: the latest split's, or else some of all.

    Within one period, trees would seem to win by knowing that period's hits.
    """
    parts = [own.of_users(new=False, most=MOST_USERS // len(splits)) for own in splits]
    every = Examples.stacked(parts)
    places, latest = np.arange(len(every)), len(parts[0])
    if min(latest, len(every) - latest) >= FEWEST_IN_A_PART:
        return every, places < latest
    return every, places % JUDGING_EVERY == 0


def _for_new_users(splits: Sequence[Examples]) -> Weights:
    new = Examples.stacked([own.of_users(new=True) for own in splits])
    return mixture(new) if len(new) >= FEWEST_USERS else even(new)


def learn(splits: Sequence[Examples], are_random: bool = False) -> ListBlend:
    """`splits` come latest first. The winner of three is learnt again, on all of them."""
    new_weights = _for_new_users(splits)
    every, judges = _known(splits)
    if len(every) < FEWEST_USERS:
        return ListBlend(even(every), new_weights)
    trust = RANDOM_TRUST if are_random else 1.0
    learning, judging = (every.take(np.flatnonzero(own)) for own in (~judges, judges))
    weights, judged = mixture(learning), judging.candidates
    shortlisted = _shortlisted(judging, weights)
    reranker = boost(_shortlisted(learning, weights), trust, stopping=shortlisted)
    by_member = judging.quality(judged.mixed(best_member(learning)))
    by_mixture = judging.quality(judged.mixed(weights))
    by_trees = shortlisted.quality(reranker.chances(shortlisted.candidates))
    if by_member >= max(by_mixture, by_trees):
        return ListBlend(best_member(every), new_weights)
    weights = mixture(every)
    if by_mixture >= by_trees:
        return ListBlend(weights, new_weights)
    reranker = boost(_shortlisted(every, weights), trust, len(reranker.roots))
    return ListBlend(weights, new_weights, reranker)

"""What a low-rank model misses: links between a few closely related items, such as sequels.

Two corrections come from the training residuals, over each item's direct partners in the pattern:

- `hint_liked`: how much more than expected the user liked the partners.
- `hint_seen`: how much more than expected this item was liked by those who rated the same partners.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.sparse import Rows, Runs, restricted
from blendrec.models.bfm.residuals import Residuals
from blendrec.stages.pattern import Pattern

SHARPNESS = 1.5  # The power of the partial correlation that weighs a partner's residual.
EFFECT_VARIANCE = 0.04  # Prior variance of having rated a partner, per unit of partial correlation.


def _weighted(found: Residuals, pattern: Pattern) -> tuple[Rows, Floats]:
    places = pattern.ease.places
    return restricted(found.pulls(), places), 1 / found.variances[places[found.ratings.items] >= 0]


@dataclass(frozen=True)
class Neighbours:
    """Everything is in standard deviations of the ratings, and over the pattern's head items."""

    weights: Floats
    pulls: Rows  # Residuals over their variances.
    precisions: Floats
    shrinkage: float
    effects: Floats
    typical: Floats  # An item's sum of effects, averaged over its raters.

    @classmethod
    def fit(cls, found: Residuals, pattern: Pattern) -> Self:
        partners = pattern.partners
        weights = partners.strengths**SHARPNESS
        pulls, precisions = _weighted(found, pattern)
        mass = replace(pulls, values=precisions)
        evidence = partners.sums(mass, weights, Runs(0, mass.starts), mass.columns)
        shrinkage = float(evidence.sum(dtype=np.float64) / max(len(evidence), 1)) + 1e-9

        item_mass, item_pull = (
            np.bincount(pulls.columns, values, pulls.width)[:, None]
            for values in (precisions, pulls.values)
        )
        share = partners.totals(mass, pattern.inside) / (item_mass + 1e-9)
        score = partners.totals(pulls, pattern.inside) - share * item_pull
        prior = EFFECT_VARIANCE * partners.strengths
        effects = (score * prior / (1 + prior * item_mass * share * (1 - share))).astype("f4")
        typical = (share * effects).sum(axis=1).astype(np.float32)
        return cls(weights, pulls, precisions, shrinkage, effects, typical)

    def hints(self, users: Ints, items: Ints, pattern: Pattern) -> dict[str, Floats]:
        chosen, runs, wanted = pattern.ease.grouped(users, items)
        mass = replace(self.pulls, values=self.precisions)
        pull, evidence = (
            pattern.partners.sums(rows, self.weights, runs, wanted) for rows in (self.pulls, mass)
        )
        effects = pattern.partners.sums(pattern.inside, self.effects, runs, wanted)
        liked, seen = np.zeros((2, len(users)), np.float32)
        liked[chosen] = pull / (evidence + self.shrinkage)
        seen[chosen] = effects - self.typical[wanted]
        return {"hint_liked": liked, "hint_seen": seen}

    def fold_in(self, found: Residuals, pattern: Pattern) -> Self:
        pulls, precisions = _weighted(found, pattern)
        return replace(self, pulls=pulls, precisions=precisions)

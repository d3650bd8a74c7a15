"""Corrections from the training residuals, for the blend to weigh.

Their right size cannot be told from the training rows, whose residuals the fit has already shrunk.
So they are columns beside the prediction. Each is there only if the data has what it needs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from blendrec.arrays import Floats, Ints
from blendrec.models.bfm.closeness import Closeness
from blendrec.models.bfm.habits import Habits
from blendrec.models.bfm.kinship import Kinship
from blendrec.models.bfm.lookalikes import lookalike_hints
from blendrec.models.bfm.neighbours import Neighbours
from blendrec.models.bfm.period import Period
from blendrec.models.bfm.residuals import Pulls, Residuals
from blendrec.models.bfm.sittings import Sittings
from blendrec.ratings import Pairs


class Asked(NamedTuple):
    """Pairs, with what the model makes of their standardised ratings."""

    pairs: Pairs
    items: Ints  # Their rows of the model's factors.
    strange: Ints  # The positions of those with a stranger.
    predictions: Floats
    variances: Floats


@dataclass(frozen=True)
class Hints:
    """A model of format 1 has only the first."""

    neighbours: Neighbours
    kinship: Kinship | None = None
    pulls: Pulls | None = None
    closeness: Closeness | None = None
    habits: Habits | None = None
    sittings: Sittings | None = None

    @classmethod
    def fit(cls, found: Residuals, factors: Floats, stages: Mapping[str, Any], dated: bool) -> Self:
        pattern = stages["pattern"]
        return cls(
            Neighbours.fit(found, pattern),
            Kinship.fit(found, factors, pattern),
            Pulls.of(found),
            Closeness.fit(factors),
            Habits.fit(found),
            Sittings.fit(found) if dated else None,
        )

    def _from_ratings(self, asked: Asked) -> dict[str, Floats]:
        """Those that need the model to know both sides."""
        pairs = asked.pairs
        hints = self.neighbours.hints(pairs.users, pairs.items, pairs.stages["pattern"])
        if self.kinship:
            hints |= self.kinship.hints(pairs)
        if self.habits:
            hints |= self.habits.hints(pairs)
        if self.pulls and self.closeness:
            hints["hint_close"] = self.closeness.hint(pairs.users, asked.items, self.pulls)
            silent = self.pulls.rows.counts[pairs.users] == 0
            silent[asked.strange] = True
            for own in hints.values():
                own[silent] = 0
        return hints

    def of(self, asked: Asked, period: Period | None) -> dict[str, Floats]:
        """In standard deviations of the ratings."""
        hints, features = self._from_ratings(asked), asked.pairs.stages.get("features")
        if self.pulls and features and features.items.names:
            hints |= lookalike_hints(asked.pairs, features.items, self.pulls)
        hints = {name: own * asked.variances for name, own in hints.items()}
        if self.sittings and period:
            hints |= self.sittings.hints(asked.pairs, asked.predictions, period)
        return hints

    def fold_in(self, found: Residuals, stages: Mapping[str, Any]) -> Hints:
        return Hints(
            self.neighbours.fold_in(found, stages["pattern"]),
            self.kinship.fold_in(found, stages["pattern"]) if self.kinship else None,
            Pulls.of(found, self.pulls.shrinkage) if self.pulls else None,
            self.closeness,
            self.habits.of_users(found) if self.habits else None,
            self.sittings.fold_in() if self.sittings else None,
        )

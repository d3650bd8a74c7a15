"""What a low-rank model misses: links between a few closely related items, such as sequels.

Two corrections come from the training residuals, over each item's direct partners in the pattern:

- `hint_liked`: how much more than expected the user liked the partners.
- `hint_seen`: how much more than expected this item was liked by those who rated the same partners.

Their right size cannot be told from the training rows, whose residuals the fit has already
shrunk. So they are columns beside the prediction, and the blend weighs them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel, summing_kernel
from blendrec.pattern import Pattern
from blendrec.pattern.ease import restricted
from blendrec.ratings import Rows

PARTNERS = 48
SHARPNESS = 1.5  # The power of the partial correlation that weighs a partner's residual.
EFFECT_VARIANCE = 0.04  # Prior variance of having rated a partner, per unit of partial correlation.


@summing_kernel
def _partner_sums(
    starts: Ints,
    columns: Ints,
    values: Floats,
    partners: Ints,
    weights: Floats,
    groups: Ints,
    wanted: Ints,
    out: Floats,
) -> None:
    line = np.zeros(len(partners), np.float32)
    for row in range(len(groups) - 1):
        if groups[row] == groups[row + 1]:
            continue
        for entry in range(starts[row], starts[row + 1]):
            line[columns[entry]] = values[entry]
        for pair in range(groups[row], groups[row + 1]):
            item, total = wanted[pair], np.float32(0)
            for slot in range(partners.shape[1]):
                total += weights[item, slot] * line[np.uint32(partners[item, slot])]
            out[pair] = total
        for entry in range(starts[row], starts[row + 1]):
            line[columns[entry]] = 0


@kernel
def _partner_totals(
    starts: Ints,
    columns: Ints,
    values: Floats,
    seen_starts: Ints,
    seen_columns: Ints,
    partners: Ints,
) -> Floats:
    """For each item and partner, the sum of `values` over the users who have both."""
    seen, totals = np.zeros(len(partners), np.float32), np.zeros(partners.shape)
    for row in range(len(starts) - 1):
        for entry in range(seen_starts[row], seen_starts[row + 1]):
            seen[seen_columns[entry]] = 1
        for entry in range(starts[row], starts[row + 1]):
            item = columns[entry]
            for slot in range(partners.shape[1]):
                totals[item, slot] += values[entry] * seen[np.uint32(partners[item, slot])]
        for entry in range(seen_starts[row], seen_starts[row + 1]):
            seen[seen_columns[entry]] = 0
    return totals


def _sums(rows: Rows, partners: Ints, weights: Floats, groups: Ints, wanted: Ints) -> Floats:
    """Σ_k weights[i, k] · rows[u, partners[i, k]], for the items `wanted` by each user."""
    out = np.empty(len(wanted), np.float32)

    def work(a: int, b: int) -> None:
        own = rows.starts[a:], rows.columns, rows.values
        _partner_sums(*own, partners, weights, groups[a : b + 1], wanted, out)

    parallel.run(work, parallel.balanced(groups))
    return out


def _totals(rows: Rows, seen: Rows, partners: Ints) -> Floats:
    def work(a: int, b: int) -> Floats:
        own = rows.starts[a : b + 1], rows.columns, rows.values
        return _partner_totals(*own, seen.starts[a:], seen.columns, partners)

    return np.stack(parallel.run(work, parallel.balanced(rows.starts))).sum(axis=0)


def _weighted(residuals: Rows, variances: Floats, pattern: Pattern) -> tuple[Rows, Floats]:
    places = pattern.ease.places
    pulls = restricted(replace(residuals, values=residuals.values / variances), places)
    return pulls, 1 / variances[places[residuals.columns] >= 0]


@dataclass(frozen=True)
class Neighbours:
    """Everything is in standard deviations of the ratings, and over the pattern's head items."""

    partners: Ints
    weights: Floats
    pulls: Rows  # Residuals over their variances.
    precisions: Floats
    shrinkage: float
    effects: Floats
    typical: Floats  # An item's sum of effects, averaged over its raters.

    @classmethod
    def fit(cls, residuals: Rows, variances: Floats, pattern: Pattern) -> Self:
        partners, strengths = pattern.ease.partial_correlations(PARTNERS)
        weights = strengths**SHARPNESS
        pulls, precisions = _weighted(residuals, variances, pattern)
        mass = replace(pulls, values=precisions)
        evidence = _sums(mass, partners, weights, mass.starts, mass.columns)
        shrinkage = float(evidence.sum(dtype=np.float64) / max(len(evidence), 1)) + 1e-9

        item_mass, item_pull = (
            np.bincount(pulls.columns, values, pulls.width)[:, None]
            for values in (precisions, pulls.values)
        )
        share = _totals(mass, pattern.inside, partners) / (item_mass + 1e-9)
        score = _totals(pulls, pattern.inside, partners) - share * item_pull
        prior = EFFECT_VARIANCE * strengths
        effects = (score * prior / (1 + prior * item_mass * share * (1 - share))).astype("f4")
        typical = (share * effects).sum(axis=1).astype(np.float32)
        return cls(partners, weights, pulls, precisions, shrinkage, effects, typical)

    def hints(self, users: Ints, items: Ints, pattern: Pattern) -> dict[str, Floats]:
        chosen, groups, wanted = pattern.ease.grouped(users, items, len(self.pulls))
        mass = replace(self.pulls, values=self.precisions)
        pull, evidence = (
            _sums(rows, self.partners, self.weights, groups, wanted) for rows in (self.pulls, mass)
        )
        effects = _sums(pattern.inside, self.partners, self.effects, groups, wanted)
        liked, seen = np.zeros((2, len(users)), np.float32)
        liked[chosen] = pull / (evidence + self.shrinkage)
        seen[chosen] = effects - self.typical[wanted]
        return {"hint_liked": liked, "hint_seen": seen}

    def fold_in(self, residuals: Rows, variances: Floats, pattern: Pattern) -> Self:
        pulls, precisions = _weighted(residuals, variances, pattern)
        return replace(self, pulls=pulls, precisions=precisions)

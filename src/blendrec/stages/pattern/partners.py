"""Each head item's few direct partners in the pattern, such as a film's sequels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel, summing_kernel
from blendrec.kernels.sparse import Rows, Runs
from blendrec.stages.pattern.ease import Ease

PARTNERS = 48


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


@dataclass(frozen=True)
class Partners:
    """Head items × partners. Items are numbered by their place in the head."""

    places: Ints
    strengths: Floats  # Partial correlations in the pattern; none is negative.

    @classmethod
    def of(cls, ease: Ease) -> Self:
        scale = np.diag(ease.inverse) ** -0.5
        strengths = (-ease.inverse * scale * scale[:, None]).clip(0)
        keep = min(PARTNERS, len(strengths))
        places = np.sort(np.argpartition(-strengths, keep - 1, axis=1)[:, :keep], axis=1)
        return cls(places.astype(np.int32), np.take_along_axis(strengths, places, axis=1))

    def sums(self, rows: Rows, weights: Floats, runs: Runs, wanted: Ints) -> Floats:
        """Σ_k weights[i, k] · rows[u, places[i, k]], for the items `wanted` by each user."""
        out = np.empty(len(wanted), np.float32)

        def work(a: int, b: int) -> None:
            own = rows.starts[runs.first + a :], rows.columns, rows.values
            _partner_sums(*own, self.places, weights, runs.starts[a : b + 1], wanted, out)

        parallel.run(work, parallel.balanced(runs.starts))
        return out

    def totals(self, rows: Rows, seen: Rows) -> Floats:
        """For each item and partner, the item's values in `rows` over users who saw the partner."""

        def work(a: int, b: int) -> Floats:
            own = rows.starts[a : b + 1], rows.columns, rows.values
            return _partner_totals(*own, seen.starts[a:], seen.columns, self.places)

        return np.stack(parallel.run(work, parallel.balanced(rows.starts))).sum(axis=0)

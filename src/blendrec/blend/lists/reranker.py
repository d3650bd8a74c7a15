"""Trees that correct the order of a user's best candidates."""

from dataclasses import dataclass

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.blend.lists.candidates import Candidates
from blendrec.kernels.shortlists import row_maxima
from blendrec.kernels.trees import tree_sums

RERANKED = 64
SHARPNESS, FLOOR = 1.5, 0.02  # Trees start from the chance (share of the best + FLOOR)^SHARPNESS.


def input_names(shortlist: Candidates) -> list[str]:
    return sorted(shortlist.scores) + sorted(shortlist.facts)


def inputs(shortlist: Candidates, names: list[str]) -> Floats:
    """Each score and the mixture's, as they are and over the user's best; the facts; the rank.

    The `shortlist` is in the mixture's order, with its values.
    """
    items, columns = shortlist.items, shortlist.scores | shortlist.facts
    scores = [columns[name] for name in names if name in shortlist.scores]
    facts = [columns[name] for name in names if name in shortlist.facts]
    table = np.column_stack([*scores, items.values])
    shares = table / np.maximum(row_maxima(items, table), np.float32(1e-20))
    return np.column_stack([table, shares, *facts, items.ranks().astype(np.float32)])


def starts(shortlist: Candidates) -> Floats:
    """Logarithms of chances, up to a term for each user."""
    items = shortlist.items
    return SHARPNESS * np.log(items.values / row_maxima(items, items.values) + FLOOR)


@dataclass(frozen=True)
class Reranker:
    inputs: list[str]
    roots: Ints
    nodes: dict[str, Floats]

    def chances(self, shortlist: Candidates) -> Floats:
        """Each user's add up to 1."""
        items = shortlist.items
        logs = starts(shortlist) + tree_sums(inputs(shortlist, self.inputs), self.roots, self.nodes)
        chances = np.exp(logs - row_maxima(items, logs))
        return (chances / items.spread(items.sums(chances))).astype(np.float32)

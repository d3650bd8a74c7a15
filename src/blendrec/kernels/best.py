"""Keeping the best few of many scores, inside a kernel."""

from blendrec.arrays import Floats, Ints
from blendrec.kernels import inline


@inline
def offer(item: int, score: float, items: Ints, scores: Floats) -> None:
    """Insert into lists that are sorted best first and start at -inf. Earlier offers win ties."""
    slot = len(scores) - 1
    if score > scores[slot]:
        while slot and score > scores[slot - 1]:
            items[slot], scores[slot] = items[slot - 1], scores[slot - 1]
            slot -= 1
        items[slot], scores[slot] = item, score

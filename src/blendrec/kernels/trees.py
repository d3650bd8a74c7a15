"""Sums of decision trees, as plain arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel

ROWS_AT_ONCE = 64


class Tree(NamedTuple):
    """By node, the root first. A row goes left if its value of `member` is at most the limit."""

    left: Ints  # Negative at a leaf.
    right: Ints
    member: Ints
    limit: Floats
    value: Floats


def joined_trees(trees: Sequence[Tree]) -> tuple[Ints, dict[str, Floats]]:
    """Where each tree starts, and the fields of `Tree`, one tree after another."""
    roots = np.cumsum([0, *(len(tree.left) for tree in trees[:-1])])
    columns = map(np.concatenate, zip(*trees, strict=True))
    return roots, dict(zip(Tree._fields, columns, strict=True))


@kernel
def _add_leaves(table: Floats, roots: Ints, nodes: Tree, out: Floats) -> None:
    """Several rows go down a tree side by side, so that none waits for a mispredicted branch."""
    left, right, member, limit, value = nodes
    rows, places = np.empty(ROWS_AT_ONCE, np.uint64), np.empty(ROWS_AT_ONCE, np.uint64)
    for first in range(0, len(table), ROWS_AT_ONCE):
        size = min(ROWS_AT_ONCE, len(table) - first)
        for root in roots:
            for slot in range(size):
                rows[slot], places[slot] = slot, root
            moving = size if left[root] >= 0 else 0
            while moving:
                count, moving = moving, 0
                for slot in range(count):
                    row = rows[slot]
                    node = places[row]
                    goes_right = (
                        table[np.uint64(first) + row, np.uint64(member[node])] > limit[node]
                    )
                    child = np.uint64(root + left[node] + goes_right * (right[node] - left[node]))
                    places[row], rows[np.uint64(moving)] = child, row
                    moving += left[child] >= 0
            for slot in range(size):
                out[first + slot] += value[places[slot]]


def tree_sums(table: Floats, roots: Ints, nodes: Mapping[str, Floats], start: float = 0) -> Floats:
    """For each row of `table`, `start` plus one leaf of each tree."""
    out = np.full(len(table), start, np.float64)
    _add_leaves(table, roots, tuple(nodes[name] for name in Tree._fields), out)
    return out

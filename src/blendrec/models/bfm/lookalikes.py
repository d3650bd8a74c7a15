"""Hints from features: how much more than expected the user liked items that look like this one.

There is one for each group of the items' features. An item counts by the product of its features
with those of the item asked for, which may have no rating.
"""

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel
from blendrec.models.bfm.residuals import Pulls
from blendrec.ratings import Pairs
from blendrec.stages.features.stage import Described


@kernel
def _lookalike_sums(rated: tuple, features: tuple, groups: Ints, wanted: Ints, out: Floats) -> None:
    """`out` is pairs × groups of features × (pulls, precisions)."""
    starts, items, pulls, precisions = rated
    feature_starts, columns, values, bounds = features
    profile = np.zeros((bounds[-1], 2), np.float32)
    for user in range(len(groups) - 1):
        if groups[user] == groups[user + 1]:
            continue
        for entry in range(starts[user], starts[user + 1]):
            for at in range(feature_starts[items[entry]], feature_starts[items[entry] + 1]):
                profile[columns[at], 0] += values[at] * pulls[entry]
                profile[columns[at], 1] += abs(values[at]) * precisions[entry]
        for pair in range(groups[user], groups[user + 1]):
            part = 0
            for at in range(feature_starts[wanted[pair]], feature_starts[wanted[pair] + 1]):
                while columns[at] >= bounds[part + 1]:
                    part += 1
                out[pair, part, 0] += values[at] * profile[columns[at], 0]
                out[pair, part, 1] += abs(values[at]) * profile[columns[at], 1]
        for item in items[starts[user] : starts[user + 1]]:
            for at in range(feature_starts[item], feature_starts[item + 1]):
                profile[columns[at]] = 0


def lookalike_hints(pairs: Pairs, items: Described, pulls: Pulls) -> dict[str, Floats]:
    features = items.exact.starts, items.exact.columns, items.exact.values, items.exact_bounds
    means = pulls.means(_lookalike_sums, features, pairs.users, pairs.listed()[1], len(items.names))
    return {f"hint_alike_{name}": own for name, own in zip(items.names, means.T, strict=True)}

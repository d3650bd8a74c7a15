"""Metropolis steps for the probit's cutpoints, with the latent values integrated out.

Level `l` lies between `cuts[l]` and `cuts[l + 1]`, and the two outer bounds are far away. One
cutpoint, the anchor, stays at zero, since the biases already set the location. Every other
cutpoint moves in a step, odd and even ones in turn: no rating then touches two that move, so one
pass over the ratings decides each of them alone.
"""

import math

import numpy as np

from blendrec.arrays import Floats
from blendrec.kernels import kernel
from blendrec.kernels.draws import stream, uniform
from blendrec.kernels.lanes import LANES, load, store
from blendrec.kernels.normal import log_mass
from blendrec.models.bfm.sweep import Observed

OUTER = 1e4


def bounds_from_gaps(log_gaps: Floats, anchor: int) -> Floats:
    """Rows of level bounds, from rows of the log distances between neighbouring cutpoints."""
    cuts = np.zeros((len(log_gaps), log_gaps.shape[1] + 3), np.float32)
    cuts[:, 2:-1] = np.cumsum(np.exp(log_gaps), axis=1)
    cuts -= cuts[:, [anchor]]
    cuts[:, 0], cuts[:, -1] = -OUTER, OUTER
    return cuts


@kernel
def add_level_gains(
    row: int,
    data: Observed,
    fitted: Floats,
    user_roots: Floats,
    item_roots: Floats,
    old: Floats,
    new: Floats,
    block: Floats,
    gains: Floats,
) -> None:
    """Add to `gains`, by level, the user's log likelihood under `new` less that under `old`.

    A rating's noise has the precision `(user_root * item_root) ** 2`.
    """
    end = data.starts[row + 1]
    for entry in range(data.starts[row], end, LANES):
        for lane in range(LANES):
            at = np.uint64(entry + lane)
            level = np.uint32(np.int32(data.targets[at]))
            block[lane] = item_roots[np.uint32(data.partners[at])]
            block[LANES + lane], block[2 * LANES + lane] = old[level], old[level + np.uint32(1)]
            block[3 * LANES + lane], block[4 * LANES + lane] = new[level], new[level + np.uint32(1)]
        root, mean = user_roots[row] * load(block, 0), load(fitted, entry)
        before = log_mass(
            (load(block, LANES) - mean) * root, (load(block, 2 * LANES) - mean) * root
        )
        after = log_mass(
            (load(block, 3 * LANES) - mean) * root, (load(block, 4 * LANES) - mean) * root
        )
        store(block, 0, after - before)
        for lane in range(min(LANES, end - entry)):
            gains[np.uint32(np.int32(data.targets[np.uint64(entry + lane)]))] += block[lane]


@kernel
def shared_gains(
    first: int,
    last: int,
    data: Observed,
    fitted: Floats,
    user_roots: Floats,
    item_roots: Floats,
    old: Floats,
    new: Floats,
) -> Floats:
    """The gain by level, over a run of users who share their cutpoints."""
    block, gains = np.empty(5 * LANES, np.float32), np.zeros(len(old) - 1)
    for row in range(first, last):
        add_level_gains(row, data, fitted, user_roots, item_roots, old, new, block, gains)
    return gains


@kernel
def propose(old: Floats, reach: Floats, anchor: int, parity: int, key: int, new: Floats) -> None:
    """Move every second cutpoint by up to `reach`, unless it would pass a neighbour."""
    for cut in range(len(old)):
        new[cut] = old[cut]
    for cut in range(1 + parity, len(old) - 1, 2):
        moved = np.float32(old[cut] + reach[cut] * (2 * uniform(key, cut) - 1))
        if cut != anchor and old[cut - 1] < moved < old[cut + 1]:
            new[cut] = moved


@kernel
def accept(
    old: Floats, new: Floats, gains: Floats, means: Floats, precisions: Floats, key: int
) -> None:
    """Copy the accepted moves into `old`, under a normal prior on each log gap."""
    for cut in range(1, len(old) - 1):
        if new[cut] == old[cut]:
            continue
        gain = gains[cut - 1] + gains[cut]
        for level in range(max(cut - 1, 1), min(cut + 1, len(old) - 2)):
            before = math.log(old[level + 1] - old[level])
            after = math.log(new[level + 1] - new[level])
            slope = 1 + precisions[level - 1] * ((before + after) / 2 - means[level - 1])
            gain += (before - after) * slope  # The 1 is the logarithm's Jacobian.
        if math.log(uniform(key, len(old) + cut)) < gain:
            old[cut] = new[cut]


@kernel
def step_personal(
    first: int,
    last: int,
    data: Observed,
    fitted: Floats,
    user_roots: Floats,
    item_roots: Floats,
    cuts: Floats,
    log_gaps: Floats,
    prior_means: Floats,
    prior_precisions: Floats,
    anchor: int,
    parity: int,
    key: int,
) -> None:
    """One step for each user's own cutpoints. `log_gaps` and `prior_means` start at `first`."""
    levels = cuts.shape[1] - 1
    block, new = np.empty(5 * LANES, np.float32), np.empty(levels + 1, np.float32)
    gains, information, reach = np.empty(levels), np.empty(levels), np.empty(levels + 1)
    for row in range(first, last):
        old, means, row_key = cuts[row], prior_means[row - first], stream(key, row)
        gains[:] = 0
        information[:] = 1
        for entry in range(data.starts[row], data.starts[row + 1]):
            information[np.uint32(np.int32(data.targets[np.uint64(entry)]))] += 1
        for level in range(1, levels - 1):
            information[level] += prior_precisions[level - 1]
            information[level] *= math.exp(-2 * means[level - 1])
        for cut in range(1, levels):
            reach[cut] = 3.5 / math.sqrt(information[cut - 1] + information[cut])
        propose(old, reach, anchor, parity, row_key, new)
        add_level_gains(row, data, fitted, user_roots, item_roots, old, new, block, gains)
        accept(old, new, gains, means, prior_precisions, row_key)
        for level in range(1, levels - 1):
            log_gaps[row - first, level - 1] = math.log(old[level + 1] - old[level])

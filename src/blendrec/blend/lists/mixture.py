"""Weighing the rankers' scores, from the best member on, for as long as the lists gain."""

import numpy as np

from blendrec.blend.lists.candidates import HINT, Weights
from blendrec.blend.lists.examples import Examples
from blendrec.kernels.shortlists import row_maxima

MOST_USERS = 6_000  # A few weights need no more.
STEPS = (0.5, 0.5, 0.25, 0.25, 0.25, 0.12, 0.12)  # What each round may add, as a share of the sum.


def _units(examples: Examples) -> Weights:
    """For each score that is ever above 0, the weight at which a user's best is 1 on average."""
    found = examples.candidates
    if not len(examples):
        return dict.fromkeys(found.scores, 1.0)
    bests = {
        name: row_maxima(found.items, own).clip(0).mean() for name, own in found.scores.items()
    }
    return {name: 1 / float(best) for name, best in bests.items() if best > 1e-12}


def even(examples: Examples) -> Weights:
    """Every member alike."""
    return {name: unit for name, unit in _units(examples).items() if HINT not in name}


def best_member(examples: Examples) -> Weights:
    alone = [{name: unit} for name, unit in even(examples).items()]
    return max(alone, key=lambda own: examples.quality(examples.candidates.mixed(own)), default={})


def mixture(examples: Examples) -> Weights:
    """Each round adds the one score that gains the most nDCG, if any gains."""
    if len(examples) > MOST_USERS:
        examples = examples.take(np.arange(MOST_USERS) * len(examples) // MOST_USERS)
    found, units, weights = examples.candidates, _units(examples), best_member(examples)
    reached, fruitless = examples.quality(found.mixed(weights)), None
    for step in STEPS:
        if step == fruitless or not units:
            continue
        so_far = found.mixed(weights)
        qualities = {
            name: examples.quality(so_far + np.float32(step * unit) * found.scores[name].clip(0))
            for name, unit in units.items()
        }
        name = max(qualities, key=qualities.__getitem__)
        if qualities[name] <= reached:
            fruitless = step
            continue
        reached, weights[name] = qualities[name], weights.get(name, 0) + step * units[name]
        weights = {own: weight / (1 + step) for own, weight in weights.items()}
    return weights

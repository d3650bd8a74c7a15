"""The next point to try.

Optuna's TPE finds the right region, but is slow to close in, and hardly ever tries the end of a
range. So it takes turns with steps around the best point, which a Gaussian process chooses among.
Optuna's own Gaussian process would need torch.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from blendrec.arrays import Floats
from blendrec.tuning.space import Range, Space

RANDOM_TRIALS = 6
OPTUNA_EVERY = 3
DIGITS = 4  # Of a value that is tried, so that the config to paste is short and exact.
MOST_PROPOSALS, MOST_DRAWS = 10, 300  # For one trial, while they repeat earlier ones.
STEPS, STEP_SIZES = 1000, (0.03, 0.1, 0.3)  # As shares of a range.
MOST_MODELLED = 100  # The best trials. The process's time grows with the cube.

type Point = dict[str, Any]
"""Each range's number, and the position of each choice."""


def _tidy(own: Range, value: float) -> float:
    value = min(max(float(f"{value:.{DIGITS}g}"), own.low), own.high)
    return round(value) if own.whole else value


def _distribution(own: Range) -> BaseDistribution:
    if own.whole:
        return IntDistribution(round(own.low), round(own.high), log=bool(own.log))
    return FloatDistribution(own.low, own.high, log=bool(own.log))


def _by_optuna(space: Space, points: Sequence[Point], losses: Floats, seed: int) -> Iterator[Point]:
    ranges = {name: _distribution(own) for name, own in space.ranges.items()}
    ranges |= {x: CategoricalDistribution(range(len(own))) for x, own in space.choices.items()}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(sampler=sampler)
    for point, loss in zip(points, losses, strict=True):
        study.add_trial(optuna.trial.create_trial(params=point, distributions=ranges, value=loss))
    for attempt in range(MOST_PROPOSALS + MOST_DRAWS):
        if attempt == MOST_PROPOSALS:
            study.sampler = optuna.samplers.RandomSampler(seed)
        point = study.ask(ranges).params
        yield point | {name: _tidy(own, point[name]) for name, own in space.ranges.items()}


def _places(space: Space, points: Sequence[Point]) -> Floats:
    """A column from 0 to 1 for each range, and one for each choice."""
    columns = [own.share([x[name] for x in points]) for name, own in space.ranges.items()]
    for name, own in space.choices.items():
        columns += list(np.eye(len(own))[[x[name] for x in points]].T)
    return np.column_stack(columns)


def _steps_from(space: Space, start: Point, rng: np.random.Generator) -> list[Point]:
    sizes, columns = rng.choice(STEP_SIZES, STEPS), {}
    for name, own in space.ranges.items():
        shares = own.share(start[name]) + sizes * rng.normal(size=STEPS)
        columns[name] = [_tidy(own, value) for value in own.value(shares)]
    for name, choices in space.choices.items():
        others = rng.integers(len(choices), size=STEPS)
        columns[name] = np.where(rng.random(STEPS) < sizes, others, start[name]).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _near_the_best(space: Space, points: Sequence[Point], losses: Floats, seed: int) -> list[Point]:
    """By their expected improvement. Losses are squeezed, lest the worst set the scale."""
    best = np.argsort(losses, kind="stable")[:MOST_MODELLED]
    gaps = losses[best] - losses[best[0]]
    typical = np.median(gaps[np.isfinite(gaps)]) or 1
    squeezed = 1 - typical / (gaps + typical)
    places = _places(space, [points[at] for at in best])
    kernel = ConstantKernel() * Matern(np.ones(places.shape[1]), (0.1, 10), nu=2.5)
    process = GaussianProcessRegressor(kernel + WhiteKernel(1e-3, (1e-6, 0.1)), normalize_y=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        process.fit(places, squeezed)
    steps = _steps_from(space, points[best[0]], np.random.default_rng(seed))
    means, spreads = process.predict(_places(space, steps), return_std=True)
    improvements = spreads * norm.pdf(means / spreads) - means * norm.cdf(-means / spreads)
    return [steps[at] for at in np.argsort(-improvements, kind="stable")]


def _middle(space: Space) -> Point:
    """People set a range around what they expect, and random points can miss a narrow valley."""
    middles = {x: _tidy(own, float(own.value(np.array(0.5)))) for x, own in space.ranges.items()}
    return middles | dict.fromkeys(space.choices, 0)


def propose(
    space: Space, points: Sequence[Point], losses: Sequence[float | None], seed: int
) -> Point | None:
    """None if it finds nothing new. No state is kept, so a resumed search proposes the same."""
    if not points:
        return _middle(space)
    seed = (1_000_003 * seed + len(points)) % 2**32
    values = np.array([math.inf if own is None else own for own in losses])
    is_early = np.isfinite(values).sum() < RANDOM_TRIALS
    is_optunas = is_early or len(points) % OPTUNA_EVERY == 0
    near = [] if is_optunas else _near_the_best(space, points, values, seed)
    proposals = chain(near, _by_optuna(space, points, values, seed))
    return next((own for own in proposals if own not in points), None)

"""Trials in turn, each proposed from those before it, and kept so that a search can go on."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log
from blendrec.storage.files import read_json, write_json
from blendrec.tuning.space import Budget, Space

RANDOM_TRIALS = 8
DIGITS = 4  # Of a value that is tried, so that the config to paste is short and exact.
MOST_PROPOSALS, MOST_DRAWS = 10, 300  # For one trial, while they repeat earlier ones.

type Point = dict[str, Any]
"""Each range's number, and the position of each choice."""


class Trial(TypedDict):
    point: Point
    loss: float | None  # None if the family refused its settings, or diverged.
    problem: str
    seconds: float


def _distributions(space: Space) -> dict[str, BaseDistribution]:
    found: dict[str, BaseDistribution] = {}
    for name, own in space.ranges.items():
        if own.whole:
            found[name] = IntDistribution(int(own.low), int(own.high), log=bool(own.log))
        else:
            found[name] = FloatDistribution(own.low, own.high, log=bool(own.log))
    return found | {x: CategoricalDistribution(range(len(own))) for x, own in space.choices.items()}


def _rounded(space: Space, point: Point) -> Point:
    fractions = {name: own for name, own in space.ranges.items() if not own.whole}
    return point | {
        name: min(max(float(f"{point[name]:.{DIGITS}g}"), own.low), own.high)
        for name, own in fractions.items()
    }


def _propose(space: Space, trials: list[Trial], seed: int) -> Point | None:
    """The sampler is seeded anew each time, so a search that was resumed proposes the same."""
    distributions, tried = _distributions(space), [own["point"] for own in trials]
    seed = (1_000_003 * seed + len(trials)) % 2**32
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(sampler=sampler)
    for own in trials:
        loss = math.inf if own["loss"] is None else own["loss"]
        study.add_trial(
            optuna.trial.create_trial(params=own["point"], distributions=distributions, value=loss)
        )
    for attempt in range(MOST_PROPOSALS + MOST_DRAWS):
        if attempt == MOST_PROPOSALS:
            study.sampler = optuna.samplers.RandomSampler(seed)
        if (point := _rounded(space, study.ask(distributions).params)) not in tried:
            return point
    return None


def values_at(space: Space, point: Point) -> dict[str, Any]:
    chosen = {name: own[point[name]] for name, own in space.choices.items()}
    return dict(sorted((point | chosen).items()))


def _try(loss: Callable[[dict[str, Any]], float], space: Space, point: Point) -> Trial:
    started, found, problem = time.perf_counter(), None, ""
    try:
        found = loss(space.settings(values_at(space, point)))
    except BlendrecError as error:
        problem = str(error)
    return Trial(point=point, loss=found, problem=problem, seconds=time.perf_counter() - started)


def _is_spent(budget: Budget, trials: list[Trial]) -> bool:
    minutes = sum(own["seconds"] for own in trials) / 60
    return len(trials) >= budget.trials or minutes >= (budget.minutes or math.inf)


def search(
    label: str,
    loss: Callable[[dict[str, Any]], float],
    space: Space,
    budget: Budget,
    seed: int,
    journal: Path | None = None,
) -> list[Trial]:
    """`loss` takes a family's settings. `journal` holds all trials so far of this very search."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    kept: list[Trial] = read_json(journal) if journal and journal.exists() else []
    trials: list[Trial] = []
    if kept:
        log.info("%s: going on from trial %d.", label, len(kept))
    while not _is_spent(budget, trials):
        if len(kept) == len(trials):
            if (point := _propose(space, trials, seed)) is None:
                break
            kept.append(trial := _try(loss, space, point))
            if journal:
                write_json(kept, journal)
            outcome = trial["problem"] or f"{abs(trial['loss'] or 0):.5f}"
            values = ", ".join(f"{x} {own}" for x, own in values_at(space, point).items())
            log.info("%s: trial %d/%d, %s: %s", label, len(kept), budget.trials, values, outcome)
        trials.append(kept[len(trials)])
    return trials

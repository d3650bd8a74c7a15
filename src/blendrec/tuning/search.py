"""Trials in turn, each proposed from those before it, and kept so that a search can go on."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log
from blendrec.storage.files import read_json, write_json
from blendrec.tuning.proposals import Point, propose
from blendrec.tuning.space import Budget, Space


class Trial(TypedDict):
    point: Point
    loss: float | None  # None if the family refused its settings, or diverged.
    problem: str
    seconds: float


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
    kept: list[Trial] = read_json(journal) if journal and journal.exists() else []
    trials: list[Trial] = []
    if kept:
        log.info("%s: going on from trial %d.", label, len(kept))
    while not _is_spent(budget, trials):
        if len(kept) == len(trials):
            points, losses = [own["point"] for own in trials], [own["loss"] for own in trials]
            if (point := propose(space, points, losses, seed)) is None:
                break
            kept.append(trial := _try(loss, space, point))
            if journal:
                write_json(kept, journal)
            outcome = trial["problem"] or f"{abs(trial['loss'] or 0):.5f}"
            values = ", ".join(f"{x} {own}" for x, own in values_at(space, point).items())
            log.info("%s: trial %d/%d, %s: %s", label, len(kept), budget.trials, values, outcome)
        trials.append(kept[len(trials)])
    return trials

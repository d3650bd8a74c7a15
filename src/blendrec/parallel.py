"""Threads that never change a result.

Kernels release the GIL and run on one shared pool. BLAS stays on one thread, because its sums
depend on its thread count; large products are cut into fixed blocks here instead.
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.runtime import blas, cgroups

PRODUCT_BLOCK = 1024

_threads: ContextVar[int] = ContextVar("threads", default=1)
_cpu_quota = cache(cgroups.cpu_quota)


def usable_cores() -> int:
    """Those that this process may run on, and no more than its container's quota can keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _cpu_quota()))


def thread_count() -> int:
    return _threads.get()


@contextmanager
def threads(count: int | None = None) -> Iterator[None]:
    """Run the enclosed work on `count` threads, at most one per core; None takes every core."""
    token = _threads.set(min(count or usable_cores(), usable_cores()))
    try:
        with blas.one_thread():
            yield
    finally:
        _threads.reset(token)


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(workers, initializer=blas.limit_this_thread)


def run(work: Callable[[int, int], object], bounds: Sequence[int] | Ints) -> list:
    """Call `work(start, stop)` between neighbouring bounds, and return the results in order.

    A sum over the results is the same at any thread count only if the bounds are: use `blocks`.
    """
    edges = [int(bound) for bound in bounds]
    if len(edges) == 2:
        return [work(*edges)]
    results: list = [None] * (len(edges) - 1)
    pending = iter(range(len(results)))

    def drain() -> None:
        token = _threads.set(1)  # For a `run` inside.
        try:
            for task in pending:
                results[task] = work(edges[task], edges[task + 1])
        finally:
            _threads.reset(token)
            list(pending)  # After an error or Ctrl-C, leave the other threads nothing to start.

    others = thread_count() - 1
    helpers = [
        _pool(others, os.getpid()).submit(drain) for _ in range(min(others, len(results) - 1))
    ]
    drain()
    for helper in helpers:
        helper.result()
    return results


def in_turn[T](work: Callable[[int, int], T], bounds: list[int]) -> Iterator[T]:
    """`run`, a few blocks at a time, for results that are too large to hold together."""
    together = 2 * thread_count()
    for at in range(0, len(bounds) - 1, together):
        yield from run(work, bounds[at : at + together + 1])


def blocks(length: int, size: int) -> list[int]:
    """Bounds of blocks of a fixed size."""
    return [*range(0, length, size), length]


def balanced(starts: Ints, parts: int = 16, row_cost: int = 32) -> Ints:
    """Bounds that cut sparse rows into at most `parts` runs of about equal work."""
    if len(starts) == 2:
        return np.arange(2)
    cost = starts + row_cost * np.arange(len(starts))
    parts = int(min(parts, 1 + cost[-1] // 30_000))
    return np.unique(np.searchsorted(cost, np.linspace(0, cost[-1], parts + 1)))


def matmul(left: Floats, right: Floats) -> Floats:
    """`left @ right`, by blocks of rows."""
    out = np.empty((left.shape[0], right.shape[1]), np.result_type(left, right))
    run(lambda a, b: np.matmul(left[a:b], right, out=out[a:b]), blocks(len(left), PRODUCT_BLOCK))
    return out


def cross(left: Floats, right: Floats) -> Floats:
    """`left.T @ right` for tall matrices, summed over blocks of rows in float64."""
    bounds = blocks(len(left), max(PRODUCT_BLOCK, len(left) // 32))
    return np.stack(run(lambda a, b: left[a:b].T @ right[a:b], bounds)).sum(0, dtype=np.float64)

"""Holding BLAS to one thread, because its sums depend on its thread count.

Some libraries have one count for the whole process, and others one for each calling thread.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from threadpoolctl import OpenBLASController, ThreadpoolController


class Libraries(NamedTuple):
    per_process: list[Any]
    per_thread: list[Any]


@cache
def _libraries() -> Libraries:
    import scipy.linalg  # noqa: F401  (SciPy has its own BLAS, which must be loaded to be limited)

    found = Libraries([], [])
    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        on_openmp = library.internal_api == "openblas" and library.threading_layer == "openmp"
        if on_openmp or library.internal_api == "mkl":
            found.per_thread.append(library)
        else:
            found.per_process.append(library)
    return found


def _set(counts: dict[Any, int]) -> None:
    # threadpoolctl ignores all but the first thread that sets OpenBLAS, until that one lets go.
    OpenBLASController.clear_controlling_thread(force=True)
    for library, count in counts.items():
        library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


def _limit(libraries: list[Any]) -> dict[Any, int]:
    """Returns the counts to restore."""
    before = {library: library.num_threads for library in libraries}
    _set(dict.fromkeys(libraries, 1))
    return before


class _ProcessLimit:
    """The first block to enter sets it and the last to leave lifts it, on whichever threads."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders: list[int] = []  # A thread's id for each open block.
        self.before: dict[Any, int] = {}

    def enter(self, libraries: list[Any]) -> None:
        if not self.holders:
            self.before = _limit(libraries)
        self.holders.append(threading.get_ident())

    def leave(self, thread: int) -> None:
        self.holders.remove(thread)
        if not self.holders:
            _set(self.before)

    def after_fork(self) -> None:
        """Only the forking thread lives on in a child, so the others' blocks end."""
        for thread in [other for other in self.holders if other != threading.get_ident()]:
            self.leave(thread)
        self.lock.release()


_process = _ProcessLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_process.lock.acquire,
        after_in_parent=_process.lock.release,
        after_in_child=_process.after_fork,
    )


def limit_this_thread() -> None:
    """For good, in a thread of ours that works only inside other threads' `one_thread` blocks."""
    with _process.lock:
        _limit(_libraries().per_thread)


@contextmanager
def one_thread() -> Iterator[None]:
    """Blocks may nest, and overlap on several threads."""
    libraries, thread = _libraries(), threading.get_ident()
    with _process.lock:
        own_before = _limit(libraries.per_thread)
        _process.enter(libraries.per_process)
    try:
        yield
    finally:
        with _process.lock:
            _process.leave(thread)
            _set(own_before)

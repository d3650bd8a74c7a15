"""One measurement in a process of its own. The peers' interpreter runs this too, without blendrec.

`python -m benchmarks.worker MODULE:FUNCTION DATA OUT OPTIONS` calls the function with the arrays in
DATA and the JSON options, and saves what it returns to OUT.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

Found = dict[str, Any]
LIST_LENGTH = 10


class Data(NamedTuple):
    """A holdout split, indexed. The last user and the last item stand for all unknown ones.

    The held-out values are not here: only the parent process scores.
    """

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    test_users: np.ndarray
    test_items: np.ndarray
    shape: np.ndarray

    def frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame({"user_id": self.users, "item_id": self.items, "rating": self.values})

    def matrix(self, values: np.ndarray | None = None) -> Any:
        """Users × items, with ones unless values are given."""
        from scipy.sparse import csr_matrix

        values = np.ones_like(self.values) if values is None else values
        return csr_matrix((values, (self.users, self.items)), tuple(self.shape))

    def everyone(self) -> range:
        return range(self.shape[0] - 1)

    def histories(self, count: int = 50) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Some users, evenly spread, with their items and ratings."""
        for user in self.everyone()[:: max(1, self.shape[0] // count)]:
            own = self.users == user
            yield user, self.items[own], self.values[own]


@contextmanager
def clock() -> Iterator[Found]:
    """Yields a dictionary, which gets the block's `wall` and `cpu` seconds."""
    found: Found = {}
    wall, cpu = time.perf_counter(), time.process_time()
    yield found
    found |= {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def latency(call: Callable[..., object], arguments: Iterable[tuple]) -> float:
    """The median wall time of a call, without the first."""
    times = []
    for own in arguments:
        with clock() as found:
            call(*own)
        times.append(found["wall"])
    return float(np.median(times[1:]))


def main(target: str, data: str, out: str, options: str) -> None:
    with np.load(data) as arrays:
        found = resolve_name(target)(Data(**arrays), **json.loads(options))
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    np.savez(out, **found, bytes=1024 * int(peak))


if __name__ == "__main__":
    main(*sys.argv[1:])

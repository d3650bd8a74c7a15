"""Each user's or item's ratings in order of time, and sums over those near a moment."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import kernel, summing_kernel
from blendrec.kernels.sparse import group
from blendrec.models.bfm.period import Moments

REACH = 100  # Ratings on each side of a moment.
BLOCK = 1 << 14


@kernel
def _sort_rows(starts: Ints, times: Floats, order: Ints) -> None:
    for row in range(len(starts) - 1):
        own = order[starts[row] : starts[row + 1]]
        own[:] = own[np.argsort(times[own], kind="mergesort")]


@kernel
def _places(starts: Ints, times: Floats, rows: Ints, moments: Floats) -> Floats:
    places = np.empty(len(rows), np.float32)
    for pair, row in enumerate(rows):
        own = times[starts[row] : starts[row + 1]]
        before = np.searchsorted(own, moments[pair], side="left")
        after = len(own) - np.searchsorted(own, moments[pair], side="right")
        places[pair] = (before - after) / (len(own) + 1)
    return places


@summing_kernel
def _near_sums(
    track: tuple, rows: Ints, moments: Floats, horizons: Floats, rates: Floats, out: Floats
) -> None:
    starts, times, values = track
    distances, weights = np.empty((2, 2 * REACH), np.float32)
    for pair, row in enumerate(rows):
        first, last, moment = starts[row], starts[row + 1], moments[pair]
        row_times = times[first:last]
        if horizons[pair] < moment:
            middle = last = first + np.searchsorted(row_times, horizons[pair], side="right")
        else:
            before = np.searchsorted(row_times, moment, side="left")
            middle = first + (before + np.searchsorted(row_times, moment, side="right")) // 2
        first, last = max(first, middle - REACH), min(last, middle + REACH)
        near = times[first:last]
        for at in range(len(near)):
            distances[at] = near[at] - moment
        for scale, rate in enumerate(rates):
            total = np.float32(0)
            for at in range(len(near)):
                away = distances[at] * rate
                weights[at] = np.float32(1) / (np.float32(1) + away * away)
                total += weights[at]
            out[pair, scale, 0] = total
            for kind in range(len(values)):
                own, total = values[kind, first:last], np.float32(0)
                for at in range(len(own)):
                    total += weights[at] * own[at]
                out[pair, scale, 1 + kind] = total


@dataclass(frozen=True)
class Track:
    starts: Ints
    times: Floats
    values: Floats  # Kinds of value × ratings.

    @classmethod
    def of(cls, rows: Ints, count: int, times: Floats, *values: Floats) -> Self:
        starts, order = group(rows, count)
        _sort_rows(starts, np.require(times, np.float64, ["C", "W"]), order)
        table = np.array([own[order] for own in values], np.float32)
        return cls(starts, times[order], table.reshape(len(values), len(order)))

    def emptied(self) -> Self:
        """With one row, which has no rating."""
        return replace(self, starts=np.zeros(2, np.int64))

    def places(self, rows: Ints, times: Floats) -> Floats:
        """From -1, before all of a row's ratings, to 1, after them."""
        return _places(self.starts, self.times, np.array(rows, np.int32), times)

    def near_sums(self, rows: Ints, moments: Moments, scales: Floats) -> Floats:
        """Σw and each kind's Σw·value, as sums × scales × pairs, for w = 1 / (1 + (Δt/scale)²)."""
        out = np.empty((len(rows), len(scales), 1 + len(self.values)), np.float32)
        rows, rates = np.array(rows, np.int32), (1 / scales).astype(np.float32)

        def work(a: int, b: int) -> None:
            own = self.starts, self.times, self.values
            _near_sums(own, rows[a:b], moments.times[a:b], moments.horizons[a:b], rates, out[a:b])

        parallel.run(work, parallel.blocks(len(rows), BLOCK))
        return out.T

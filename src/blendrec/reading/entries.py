"""Ratings as a file lists them, and the choice among repeats of a pair."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Mask
from blendrec.reading.circumstances import Circumstances
from blendrec.reading.table import Coded


@dataclass
class Entries:
    users: Coded
    items: Coded
    values: Floats  # NaN for an interaction without a rating.
    times: Floats | None
    live: Mask
    columns: dict[str, str]  # In words, by role.
    positions: dict[str, int]  # Of the roles that have one column.
    line_of: Callable[[int], int]
    circumstances: Circumstances = field(default_factory=dict)

    def winners(self) -> Mask:
        """One live row per pair. Rated beats unrated, then the latest time, then the last row."""
        keys = self.users.codes.astype(np.int64)
        keys *= len(self.items.texts)
        keys += self.items.codes
        ordered = keys[self.live]
        ordered.sort()
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        del ordered
        if not len(repeated):
            return self.live
        rows = np.flatnonzero(pd.Series(keys, copy=False).isin(repeated).to_numpy() & self.live)
        times = [] if self.times is None else [self.times[rows]]
        rows = rows[np.lexsort([*times, ~np.isnan(self.values[rows]), keys[rows]])]
        keep = self.live.copy()
        keep[rows[:-1][keys[rows[:-1]] == keys[rows[1:]]]] = False
        return keep

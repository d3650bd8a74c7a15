"""Events in which taste, order, fashion and habit each have a known effect."""

from functools import cache

import numpy as np
import pandas as pd

from blendrec.rankers import RANKERS

START, DAY = 1_600_000_000, 86_400
AISLES = 6
# With times and items, each family then suits.
EVERY_RANKER = {"recommend": {"repeats": True}, "rankers": {"walk": {"family": "walk"}}}
FAMILIES = list(RANKERS)


@cache
def shopping(users=300, items=120, visits=12, seed=0):
    """A user keeps to one aisle, often takes the next item after their last, or one again.

    Item 0 is in fashion in the last fifth of the time.
    """
    rng, rows = np.random.default_rng(seed), []
    for user in range(users):
        aisle, had = np.arange(user % AISLES, items, AISLES), []
        for day in np.sort(rng.uniform(0, 100, visits)):
            luck = rng.random()
            if day > 80 and luck < 0.25:
                had.append(0)
            elif had and luck < 0.55:
                had.append((had[-1] + AISLES) % items)
            else:
                had.append(rng.choice(had if had and luck < 0.7 else aisle))
            rows.append((str(user), str(had[-1]), START + int(day * DAY), rng.integers(1, 4)))
    events = pd.DataFrame(rows, columns=["user", "item", "timestamp", "quantity"])
    listed = np.arange(items + AISLES)  # The last few have no event.
    table = pd.DataFrame({"item": listed.astype(str), "aisle": [f"a{x % AISLES}" for x in listed]})
    return events.sample(frac=1, random_state=0, ignore_index=True), table

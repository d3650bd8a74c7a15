"""Made-up times and features for synthetic ratings. They only cost what real ones do."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

DAY = 86_400
VOCABULARY = 200_000


class Tables(NamedTuple):
    items: int
    words: int  # Of each item's description.


def _joined(count: int, each: int, choices: int, mark: str, rng: np.random.Generator) -> pa.Array:
    """Words whose frequency falls with their rank, as in a language."""
    names = pa.array([f"w{number}" for number in range(choices)])
    ranks = (choices ** rng.random(count * each)).astype(np.int32) - 1
    return pc.binary_join(
        pa.ListArray.from_arrays(np.arange(count + 1) * each, names.take(ranks)), mark
    )


def date(folder: Path, rng: np.random.Generator) -> int:
    """Give the folder's ratings times. Returns the number of users."""
    path = folder / "synthetic_ratings.csv"
    ratings = csv.read_csv(path)
    users = ratings["user"].to_numpy()
    sittings = rng.integers(3650 * DAY, size=(users.max() + 1, 8))
    times = (
        10**9
        + sittings[users, rng.integers(8, size=len(users))]
        + rng.integers(900, size=len(users))
    )
    csv.write_csv(ratings.append_column("timestamp", [times]), path)
    return int(users.max())


def describe(folder: Path, tables: Tables) -> dict[str, str]:
    """Date the folder's ratings, and write tables of users and items. Returns their config."""
    rng = np.random.default_rng(0)
    n_users, count = date(folder, rng), tables.items
    items = {
        "item": np.arange(1, count + 1),
        "year": rng.integers(1930, 2025, count),
        "genres": _joined(count, 3, 20, "|", rng),
        "description": _joined(count, tables.words, VOCABULARY, " ", rng),
    }
    count = n_users
    people = {
        "user": np.arange(1, count + 1),
        "age": rng.integers(15, 80, count),
        "job": _joined(count, 1, 20, "", rng),
    }
    for name, columns in ("items", items), ("users", people):
        csv.write_csv(pa.table(columns), folder / f"{name}.csv")
    return {name: str(folder / f"{name}.csv") for name in ("items", "users")}

"""Seeded synthetic ratings, for the demo, the tests and scale benchmarks.

Activity and popularity are skewed. Users belong to taste groups and pick what suits their group,
so ratings are not missing at random. Run `python -m blendrec.synthetic --help`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from blendrec.arrays import Floats, Ints
from blendrec.data.ids import pair_keys
from blendrec.errors import BlendrecError
from blendrec.kernels.linalg import pair_dots
from blendrec.storage.files import atomic
from blendrec.storage.submission import Submission

RANK = 6
GROUPS = 48
CUTS = (-1.75, -1.1, -0.3, 0.45)  # On a latent scale of unit variance: mostly threes to fives.


def _pairs(count: int, groups: Ints, appeal: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Distinct pairs in random order. `appeal` is each group's log chance of picking each item."""
    n_users, n_items = len(groups), appeal.shape[1]
    activity, keys = rng.lognormal(0, 0.9, n_users), np.empty(0, np.int64)
    while len(keys) < count:
        draws = rng.multinomial(int(1.3 * (count - len(keys))) + 100, activity / activity.sum())
        parts = [keys]
        for group, chances in enumerate(np.exp(appeal)):
            members = np.flatnonzero(groups == group)
            users = np.repeat(members, draws[members])
            items = rng.permutation(
                np.repeat(np.arange(n_items), rng.multinomial(len(users), chances / chances.sum()))
            )
            parts.append(pair_keys(users, items, n_items))
        keys = np.sort(np.concatenate(parts))
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    rng.shuffle(keys)
    return (keys[:count] // n_items).astype(np.int32), (keys[:count] % n_items).astype(np.int32)


def synthetic_ratings(users: int, items: int, ratings: int, seed: int = 0) -> pd.DataFrame:
    """`user`, `item` and `rating` from 1 to 5, with `attrs["synthetic"]` set. Ids count from 1."""
    if not 0 < ratings <= 0.6 * users * items:
        raise BlendrecError("Synthetic ratings can fill up to 60% of users × items.")
    rng = np.random.default_rng(seed)
    strengths = 0.55 / np.sqrt(np.arange(2, RANK + 2)) / 1.4
    centres, groups = rng.standard_normal((GROUPS, RANK)), rng.integers(GROUPS, size=users)
    tastes = 0.8 * centres[groups] + 0.6 * rng.standard_normal((users, RANK))
    traits = strengths * rng.standard_normal((items, RANK))
    fame = rng.standard_normal(items)
    quality = 0.35 * (0.5 * fame + 0.87 * rng.standard_normal(items))
    who, what = _pairs(ratings, groups, 1.3 * fame + 1.5 * centres @ traits.T, rng)

    latent = pair_dots(tastes, traits, who, what)
    latent += (0.35 * rng.standard_normal(users, np.float32))[who] + quality.astype("f4")[what]
    noise = rng.lognormal(-0.4, 0.25, users).astype(np.float32)
    latent += noise[who] * rng.standard_normal(ratings, np.float32)
    latent = (latent - latent.mean()) / (latent.std() or 1)
    frame = pd.DataFrame(
        {
            side: pd.Categorical.from_codes(codes, np.arange(1, count + 1).astype(str))
            for side, codes, count in (("user", who, users), ("item", what, items))
        }
    )
    frame["rating"] = 1.0 + np.searchsorted(CUTS, latent)
    frame.attrs["synthetic"] = True
    return frame


def write_synthetic(
    folder: Path, users: int, items: int, ratings: int, queries: int = 0, seed: int = 0
) -> None:
    """Write synthetic_ratings.csv and, in Kaggle's layout, synthetic_queries.csv."""
    frame = synthetic_ratings(users, items, ratings + queries, seed)
    rated, asked = frame.iloc[:ratings], frame.iloc[ratings:]
    table = pa.Table.from_pandas(rated, preserve_index=False)
    with atomic(folder / "synthetic_ratings.csv") as partial:
        csv.write_csv(table, partial, csv.WriteOptions(quoting_style="none"))
    if queries:
        ids = "r" + asked["user"].astype("str") + "_c" + asked["item"].astype("str")
        path = folder / "synthetic_queries.csv"
        Submission.of(ids.to_frame("id"), np.full(queries, 3), ("Id", "Prediction")).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write synthetic ratings into a folder.")
    parser.add_argument("folder", type=Path)
    for name, default in dict(users=1500, items=300, ratings=40000, queries=10000, seed=0).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    args = parser.parse_args()
    try:
        write_synthetic(**vars(args))
    except BlendrecError as error:
        parser.error(str(error))
    print(f"Wrote {args.ratings:,} synthetic ratings into {args.folder}. They describe no one.")


if __name__ == "__main__":
    main()

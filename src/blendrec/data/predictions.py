"""Several models' predictions of the same rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from blendrec.arrays import Floats, Ints, Mask
from blendrec.data.ids import Ids
from blendrec.data.kinds import Kind, kinds_of
from blendrec.errors import BlendrecError

Columns = Mapping[str, Floats]
"""One model's prediction file, without its keys."""

Members = Mapping[str, Columns]
Tables = Mapping[str, pd.DataFrame]

DATED = "dated"
"""The column in which a model that reads times marks the pairs that do not mean now."""

NOW = "now_"
"""What starts the names of its columns for held-out pairs, asked again as if they meant now."""


def prediction_table(pairs: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """One model's prediction file."""
    return pairs[["user", "item"]].assign(**columns, known=kinds_of(columns) == Kind.KNOWN)


def take(members: Members, rows: Ints | Mask | slice) -> Members:
    return {
        name: {key: column[rows] for key, column in columns.items()}
        for name, columns in members.items()
    }


def blended(column: str) -> bool:
    """Whether a blender may read this column of a prediction file."""
    column = column.removeprefix(NOW)
    is_optional = column.startswith(("hint_", "pair_", "support_"))
    return is_optional or column in ("prediction", "std", DATED)


def dated_rows(members: Members) -> Mask | None:
    """None if no member reads times."""
    return next((own[DATED] for own in members.values() if DATED in own), None)


def as_now(members: Members) -> Members | None:
    """The members' predictions of held-out rows that mean now; None if no member reads times."""
    if not any(NOW + "prediction" in own for own in members.values()):
        return None
    return {
        name: {key: own.get(NOW + key, own[key]) for key in own if not key.startswith(NOW)}
        for name, own in members.items()
    }


def predictions(members: Members) -> Floats:
    """Rows × members."""
    return np.column_stack([columns["prediction"] for columns in members.values()])


def kinds_among(members: Members) -> Ints:
    return kinds_of(next(iter(members.values())))


def mean_std(members: Members, error: float) -> Floats:
    """Of the members that give one; `error` stands in if none does."""
    spreads = [own["std"] for own in members.values() if "std" in own]
    count = len(next(iter(members.values()))["prediction"])
    return np.mean(spreads, axis=0) if spreads else np.full(count, error, np.float32)


def line_up(frames: Tables, keys: pd.DataFrame) -> Members:
    """The columns that blenders read, once every table is seen to have the rows of `keys`."""
    frames = dict(frames)  # It may read a file at each access.
    for side in "user", "item":
        ids = Ids.among(keys[side])
        wanted = ids.indices(keys[side])
        for name, frame in frames.items():
            if not np.array_equal(ids.indices(frame[side]), wanted):
                raise BlendrecError(
                    f"The predictions of {name} do not line up with the rows to blend: their "
                    f"{side}s differ. Delete them, and run again."
                )
    return {
        name: {key: frame[key].to_numpy() for key in frame.columns if blended(key)}
        for name, frame in frames.items()
    }


def concatenate(parts: list[Members]) -> Members:
    """A hint that one split's data did not allow is left out of all."""
    return {
        name: {
            key: np.concatenate([part[name][key] for part in parts])
            for key in columns
            if all(key in part[name] for part in parts)
        }
        for name, columns in parts[0].items()
    }

"""Writing one prediction per query row, for a program to read."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.errors import BlendrecError
from blendrec.storage.files import PathLike, atomic
from blendrec.storage.spreadsheets import csv_fields

BLOCK_ROWS = 1 << 20


class Submission(NamedTuple):
    keys: pd.DataFrame  # Every column but the predictions'.
    predictions: np.ndarray
    header: Sequence[str]  # Empty for none.
    place: int  # Of the predictions among the columns.

    @classmethod
    def of(cls, pairs: pd.DataFrame, predictions: np.ndarray, header: Sequence[str] | None) -> Self:
        """`pairs`' `id` under a Kaggle `header`, or else `user,item,prediction`."""
        keys = ["id"] if header else ["user", "item"]
        return cls(pairs[keys], predictions, header or [*keys, "prediction"], len(keys))

    def save(self, path: PathLike) -> None:
        keys, predictions, header, place = self
        usable = int(np.isfinite(predictions).sum())
        if not len(keys) == len(predictions) == usable:
            raise BlendrecError(
                f"{path} needs a finite prediction for each of {len(keys):,} query rows, "
                f"and got {usable:,} among {len(predictions):,}."
            )
        table = pa.Table.from_pandas(keys, preserve_index=False).append_column("", [predictions])
        with atomic(path) as partial, partial.open("wb") as file:
            if header:
                file.write(",".join(csv_fields(pa.array(header)).to_pylist()).encode() + b"\n")
            for block in table.to_batches(BLOCK_ROWS):
                fields = [csv_fields(own) for own in block.columns[:-1]]
                fields.insert(place, block.columns[-1].cast(pa.string()))
                rows = pc.binary_join_element_wise(*fields, ",")
                text = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
                file.write(text[0].as_buffer())
                file.write(b"\n" if len(rows) else b"")

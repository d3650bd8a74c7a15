"""Writing one prediction per query row, for a program to read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.errors import BlendrecError
from blendrec.storage.files import PathLike, atomic
from blendrec.storage.spreadsheets import csv_fields

BLOCK_ROWS = 1 << 20


class Submission(NamedTuple):
    """`pairs`' `id` under `kaggle_header`, or else `user,item,prediction`."""

    pairs: pd.DataFrame
    predictions: np.ndarray
    kaggle_header: Sequence[str] | None

    def save(self, path: PathLike) -> None:
        pairs, predictions, kaggle_header = self
        usable = int(np.isfinite(predictions).sum())
        if not len(pairs) == len(predictions) == usable:
            raise BlendrecError(
                f"{path} needs a finite prediction for each of {len(pairs):,} query rows, "
                f"and got {usable:,} among {len(predictions):,}."
            )
        header = pa.array(kaggle_header or ["user", "item", "prediction"])
        ids = pairs[["id"] if kaggle_header else ["user", "item"]]
        table = pa.Table.from_pandas(ids, preserve_index=False).append_column("", [predictions])
        with atomic(path) as partial, partial.open("wb") as file:
            file.write(",".join(csv_fields(header).to_pylist()).encode() + b"\n")
            for block in table.to_batches(BLOCK_ROWS):
                *keys, values = block.columns
                rows = pc.binary_join_element_wise(
                    *map(csv_fields, keys), values.cast(pa.string()), ","
                )
                text = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
                file.write(text[0].as_buffer())
                file.write(b"\n" if len(rows) else b"")

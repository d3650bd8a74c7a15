"""From users' files to parquet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from blendrec.errors import BlendrecError
from blendrec.files import PathLike, write_json
from blendrec.ids import Ids, stack_pairs
from blendrec.progress import log
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.tables import read_table, write_table

MOST_UNKNOWN = 0.98


def ratings(
    source: PathLike, options: Any, table: PathLike, unrated: PathLike, summary: PathLike
) -> None:
    read = read_ratings(source, FileOptions(**options))
    log.info("%s", read.summary.brief())
    write_table(read.ratings, table)
    write_table(read.unrated, unrated)
    write_json(read.summary.as_json(), summary)


def _pairs(source: PathLike, options: Any) -> PairsFile:
    read = read_pairs(source, FileOptions(**options))
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in read.skipped.items())
    log.info("%s: %s pairs. Skipped rows: %s.", source, f"{len(read.pairs):,}", skipped or 0)
    return read


def check_ids(source: PathLike, pairs: pd.DataFrame, rated: pd.DataFrame) -> None:
    """Stop if a side's ids are nearly all unknown. A few rows may fairly be all new on one side."""
    unknown = {}
    for side in "user", "item":
        ids = Ids.among(rated[side])
        unknown[side] = ids.indices(pairs[side]) == ids.unknown
    strange = [side for side in unknown if unknown[side].mean() >= MOST_UNKNOWN]
    for side in strange:
        if len(strange) == 2 or pairs[side].nunique() > 3:
            raise BlendrecError(
                f"{source}: {unknown[side].mean():.0%} of its rows have {side}s with no rating, so "
                f"the ids do not match. It has {pairs[side][unknown[side]].iloc[0]!r}, and the "
                f"ratings have {rated[side].iloc[0]!r}. Check the spelling and the column order."
            )
    if count := np.count_nonzero(unknown["user"] | unknown["item"]):
        log.info("%s: %s pairs have an unknown user or item, and get biases.", source, f"{count:,}")


def queries(
    sources: Sequence[PathLike], options: Any, rated: PathLike, table: PathLike, layout: PathLike
) -> None:
    """With no source, the table is empty."""
    read = _pairs(sources[0], options) if sources else PairsFile(stack_pairs([]), None)
    if sources:
        check_ids(sources[0], read.pairs, read_table(rated, ["user", "item"]))
    write_table(read.pairs, table)
    write_json({"kaggle_header": read.kaggle_header}, layout)


def pairs(sources: Sequence[PathLike], options: Any, table: PathLike) -> None:
    write_table(stack_pairs(_pairs(source, options).pairs for source in sources), table)

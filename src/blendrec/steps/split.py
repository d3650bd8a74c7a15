"""Writing one split."""

from collections.abc import Sequence
from typing import Any

from blendrec.data.splits import SplitSettings, make_split
from blendrec.storage.files import PathLike
from blendrec.storage.parquet import read_table, write_table


def write_split(
    name: str,
    settings: dict[str, Any],
    ratings: PathLike,
    interactions: Sequence[PathLike],
    rated_queries: Sequence[PathLike],
    listed: Sequence[PathLike],
    outputs: Any,
) -> None:
    """Fits read `target`, which has no ratings; only scoring reads `truth`."""
    split = make_split(
        name,
        SplitSettings(**settings),
        read_table(ratings),
        [read_table(path) for path in interactions],
        *(
            read_table(paths[0], ["user", "item"]) if paths else None
            for paths in (rated_queries, listed)
        ),
    )
    write_table(split.train, outputs.train)
    write_table(split.extra, outputs.extra)
    write_table(split.truth[["user", "item"]], outputs.target)
    write_table(split.truth, outputs.truth)

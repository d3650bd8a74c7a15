"""From users' files to parquet."""

from collections.abc import Sequence
from typing import Any

from blendrec.files import PathLike, write_json
from blendrec.ids import check_ids, stack_pairs
from blendrec.progress import log
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.tables import read_table, write_table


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

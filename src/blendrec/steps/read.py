"""From users' files to parquet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from blendrec.data.ids import stack_pairs
from blendrec.data.matching import check_file
from blendrec.reading.conventions import Conventions
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.runtime.progress import log
from blendrec.storage.files import PathLike, read_json, write_json
from blendrec.storage.parquet import read_table, write_table


def ratings(
    source: PathLike, options: Any, table: PathLike, unrated: PathLike, summary: PathLike
) -> None:
    read = read_ratings(source, FileOptions(**options))
    log.info("%s", read.summary.brief())
    write_table(read.ratings, table)
    write_table(read.unrated, unrated)
    write_json(read.summary.as_json(), summary)


class Rated(NamedTuple):
    """The ratings as read, which every other input must agree with."""

    table: PathLike
    summary: PathLike


def _pairs(source: PathLike, options: Any, rated: Rated) -> PairsFile:
    conventions = Conventions(**read_json(rated.summary)["conventions"])
    read = read_pairs(source, FileOptions(**options), conventions)
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in read.skipped.items())
    log.info("%s: %s pairs. Skipped rows: %s.", source, f"{len(read.pairs):,}", skipped or 0)
    check_file(source, read.pairs, read_table(rated.table, ["user", "item"]))
    return read


def queries(
    sources: Sequence[PathLike], options: Any, rated: Rated, table: PathLike, layout: PathLike
) -> None:
    """With no source, the table is empty."""
    read = _pairs(sources[0], options, rated) if sources else PairsFile(stack_pairs([]), None)
    write_table(read.pairs, table)
    write_json({"kaggle_header": read.kaggle_header}, layout)


def pairs(sources: Sequence[PathLike], options: Any, rated: Rated, table: PathLike) -> None:
    write_table(stack_pairs(_pairs(source, options, rated).pairs for source in sources), table)

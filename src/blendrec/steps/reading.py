"""From users' files and DataFrames to checked tables."""

import pandas as pd

from blendrec.data.ids import stack_pairs
from blendrec.data.matching import check_file
from blendrec.reading.conventions import Conventions
from blendrec.reading.opening import Input
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.reading.titles import read_titles
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs, PairTable


def ratings(sources: list[Input], options: FileOptions) -> Outputs:
    read = read_ratings(sources[0], options)
    log.info("%s", read.summary.brief())
    return {"table": read.ratings, "unrated": read.unrated, "summary": read.summary.as_json()}


def _checked(
    name: str, source: Input, options: FileOptions, rated: PairTable, summary: Json
) -> PairsFile:
    """`name` is for a DataFrame, which has none of its own."""
    read = read_pairs(source, options, Conventions(**summary["conventions"]))
    name = name if isinstance(source, pd.DataFrame) else str(source)
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in read.skipped.items())
    log.info("%s: %s pairs. Skipped rows: %s.", name, f"{len(read.pairs):,}", skipped or 0)
    check_file(name, read.pairs, rated)
    return read


def queries(sources: list[Input], options: FileOptions, rated: PairTable, summary: Json) -> Outputs:
    """With no source, the table is empty."""
    read = PairsFile(stack_pairs([]), None)
    if sources:
        read = _checked("rated_queries", sources[0], options, rated, summary)
    return {"table": read.pairs, "layout": {"kaggle_header": read.kaggle_header}}


def pairs(sources: list[Input], options: FileOptions, rated: PairTable, summary: Json) -> Outputs:
    read = (_checked("interactions", own, options, rated, summary) for own in sources)
    return {"table": stack_pairs(own.pairs for own in read)}


def items(sources: list[Input], options: FileOptions) -> Outputs:
    return {"table": read_titles(sources[0], options).astype({"item": "category"})}

"""From users' files and DataFrames to checked tables."""

import pandas as pd

from blendrec.data.ids import Ids, stack_pairs
from blendrec.data.matching import check_file, check_table, ids_of
from blendrec.evaluation.unseen import unseen_rows
from blendrec.ratings import FEATURE
from blendrec.reading.attributes import read_attributes
from blendrec.reading.conventions import Conventions
from blendrec.reading.joining import joined, last_titles
from blendrec.reading.opening import Input
from blendrec.reading.options import Feedback, FileOptions, TableOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.reading.sample import read_sample
from blendrec.reading.updates import read_test
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs, PairTable


def ratings(sources: list[Input], options: FileOptions, feedback: Feedback) -> Outputs:
    read = read_ratings(sources[0], options, feedback)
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
    check_file(name, read.pairs, ids_of(rated))
    return read


def _report_lacking(asked: pd.DataFrame, conventions: Conventions) -> None:
    if conventions.times and "timestamp" not in asked:
        log.info("The queries have no times, so they mean now. Expect the leaderboard's rmse_now.")
    for name in (name for name in conventions.features if FEATURE + name not in asked):
        log.warning(
            "The queries lack the column %r, so they will score worse than the holdout.", name
        )


def queries(sources: list[Input], options: FileOptions, rated: PairTable, summary: Json) -> Outputs:
    """With no source, the table is empty."""
    read = PairsFile(stack_pairs([]), None)
    if sources:
        read = _checked("rated_queries", sources[0], options, rated, summary)
        _report_lacking(read.pairs, Conventions(**summary["conventions"]))
    return {"table": read.pairs, "layout": {"kaggle_header": read.kaggle_header}}


def sample(
    sources: list[Input], options: FileOptions, queries_options: FileOptions, summary: Json
) -> Outputs:
    """`sources` are the sample and the queries."""
    conventions = Conventions(**summary["conventions"])
    read = read_sample(sources[0], options, sources[1], queries_options, conventions)
    layout = {"header": read.header, "place": read.place}
    return {"table": read.cells.assign(row=read.rows), "layout": layout}


def test(sources: list[Input], options: FileOptions, rated: PairTable, summary: Json) -> Outputs:
    """Models read `target`, which has no ratings; only scoring reads `truth`."""
    conventions = Conventions(**summary["conventions"])
    table = read_test(sources[0], options, conventions, summary["feedback"] == "events")
    name = "test" if isinstance(sources[0], pd.DataFrame) else str(sources[0])
    check_file(name, table, ids_of(rated))
    truth, rows = unseen_rows(table, rated)
    log.info("%s: %s rows, which are only scored.", name, f"{len(truth):,}")
    target = truth.drop(columns="rating", errors="ignore")
    return {"truth": truth, "target": target, "about": {"rows": rows}}


def pairs(sources: list[Input], options: FileOptions, rated: PairTable, summary: Json) -> Outputs:
    """Only the ids are read."""
    summary = {"conventions": summary["conventions"] | {"times": None, "features": {}}}
    read = (_checked("interactions", own, options, rated, summary) for own in sources)
    return {"table": stack_pairs(own.pairs for own in read)}


def attributes(side: str, sources: list[Input], options: TableOptions, rated: PairTable) -> Outputs:
    files = [read_attributes(source, side, options) for source in sources]
    for file in files:
        log.info("%s", file.account())
        check_table(file.name, side, file.ids.categories, Ids.among(rated[side]))
    outputs: Outputs = {"folder": joined(files)}
    if side == "item":
        outputs["table"] = last_titles([file.titles for file in files])
    return outputs

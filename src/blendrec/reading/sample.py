"""Reading a competition's sample submission, and finding each of its rows among the queries."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.data.joins import pair_in_words, rows_in
from blendrec.reading.columns import free_columns, joined_column, named_columns
from blendrec.reading.conventions import Conventions
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.names import best_named, plain, role_of
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import PairsFile, read_pairs
from blendrec.reading.predictions import prediction_column
from blendrec.reading.source import shown
from blendrec.reading.table import Table, as_text
from blendrec.runtime.progress import log


class Sample(NamedTuple):
    cells: pd.DataFrame  # Every column but the predictions', as text.
    header: list[str]  # Empty if it has none.
    place: int  # Of the predictions' column.
    rows: Ints  # Each row's among the queries.


def _named_pair(top: TableTop) -> dict[str, int]:
    if (joined := joined_column(top)) is not None:
        return {"id": joined}
    named = named_columns(top, ["user", "item"])
    return named if len(named) == 2 else {}


def _id_column(top: TableTop, pair: dict[str, int]) -> int | None:
    """By its name, or else the first, unless the rows name their users and items."""
    if "id" in pair:
        return pair["id"]
    if named := best_named("id", {at: top.name(at) for at in top.usable()}):
        return named[0]
    free = free_columns(top)
    return None if pair else (free if len(free) > 1 else top.usable())[0]


def _place(top: TableTop, keys: list[int], columns: list[int]) -> int:
    """The column may well be empty, or have a neighbour such as `Usage`."""
    others = [at for at in columns if at not in keys]
    rating = named_columns(top, ["rating"]).get("rating")
    if rating in others:
        return rating
    return others[0] if len(others) == 1 else prediction_column(top, keys)


def _shares_ids(name: str, queries: PairsFile) -> bool:
    """Whether the queries' ids are those that the sample has under this name, if any."""
    if queries.kaggle_header is None or not queries.pairs["id"].is_unique:
        return False
    return not name or role_of(name) == "id" or plain(name) == plain(queries.kaggle_header[0])


def _by_id(table: Table, ids: pd.Series, asked: pd.Series) -> Ints:
    rows = pd.Index(asked).get_indexer(ids)
    if len(absent := np.flatnonzero(rows < 0)):
        raise table.source.error(
            f"the id {shown(ids[absent[0]])} is not among the queries ({len(absent):,} of "
            f"{len(ids):,} are not), whose first id is {shown(asked[0])}.",
            np.asarray(table.lines)[table.live][absent[0]],
        )
    return rows


def _by_pair(table: Table, pairs: pd.DataFrame, queries: pd.DataFrame) -> Ints:
    rows = rows_in(queries, pairs)
    if len(absent := np.flatnonzero(rows < 0)):
        raise table.source.error(
            f"the pair of {pair_in_words(pairs, absent[0])} is not among the queries, or not as "
            f"often ({len(absent):,} of {len(pairs):,} rows are not).",
            np.asarray(table.lines)[table.live][absent[0]],
        )
    return rows


def read_sample(
    source: Input,
    options: FileOptions,
    queries: Input,
    queries_options: FileOptions,
    conventions: Conventions,
) -> Sample:
    """The queries are read again, since only the sample tells what their ids are called."""
    opened = open_source(source, conventions.complete(options), "pairs")
    top = find_top(opened, conventions=conventions)
    pair = _named_pair(top)
    key = _id_column(top, pair)
    keys = [*pair.values(), *([] if key is None else [key])]
    columns = sorted({*keys, *free_columns(top)}) if top.header else top.usable()
    place = _place(top, keys, columns)
    copied = [at for at in columns if at != place]
    table = Table(top, copied, ragged=max(copied) < place)
    texts = {at: as_text(table.columns[at]) for at in copied}
    sides = table.pairs(pair) if pair else ()
    cells = pd.DataFrame({at: own.filter(table.live).to_pandas() for at, own in texts.items()})

    id_name = top.name(key) if top.header and key is not None else None
    read = read_pairs(queries, queries_options, conventions, id_name)
    asked, has_ids = read.pairs, key is not None and _shares_ids(id_name or "", read)
    if has_ids and (not sides or cells[key].isin(asked["id"]).all()):
        rows = _by_id(table, cells[key], asked["id"])
    elif sides:
        users, items = (own.categorical(table.live) for own in sides)
        rows = _by_pair(table, pd.DataFrame({"user": users, "item": items}), asked)
    else:
        raise top.error(
            f"its rows go by {top.label(key or 0)!r}, and the queries have no such column, or "
            "its ids are empty or repeat."
        )
    if left_out := len(asked) - len(np.unique(rows)):
        log.warning("%s lacks %s of the queries, so the submission does.", source, f"{left_out:,}")
    header = [top.name(at) for at in columns] if top.header else []
    return Sample(cells.rename(columns=str), header, columns.index(place), rows)

"""Reading user-item pairs: queries and interactions. A rating column is never looked at."""

from dataclasses import dataclass, field

import pandas as pd

from blendrec.reading.circumstances import read_columns, remembered_columns
from blendrec.reading.columns import (
    fill_columns,
    free_columns,
    joined_column,
    looks_like_times,
    named_columns,
)
from blendrec.reading.conventions import UNKNOWN, Conventions
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.names import best_named, is_placeholder, plain, role_of
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, NO_COLUMN, FileOptions
from blendrec.reading.table import Table, as_text
from blendrec.reading.times import times_column


@dataclass(frozen=True)
class PairsFile:
    pairs: pd.DataFrame  # A row per file row: user, item, and any id, timestamp and features.
    kaggle_header: tuple[str, str] | None  # With an id, the names of a submission's two columns.
    skipped: dict[str, int] = field(default_factory=dict)  # Rows by reason.


def _top(source: Input, options: FileOptions, conventions: Conventions) -> TableTop:
    opened = open_source(source, conventions.complete(options), "pairs")
    return find_top(opened, judged=2, conventions=conventions)


def pair_columns(top: TableTop) -> dict[str, int]:
    """Those of the user and the item, or under `id` the one that joins them."""
    if (joined := joined_column(top)) is not None:
        return {"id": joined}
    return fill_columns(top, named_columns(top, ["user", "item"]), ["user", "item"], spare=True)


def read_pairs(
    source: Input,
    options: FileOptions = DEFAULTS,
    conventions: Conventions = UNKNOWN,
    id_name: str | None = None,
) -> PairsFile:
    """`id_name` is what another file calls the rows' ids."""
    top = _top(source, options, conventions)
    if options.layout == "wide":
        raise top.source.error("pairs need a row each, so the option `layout` cannot be wide.")
    found = pair_columns(top)
    joined = found.get("id")
    row_id = _row_id_column(top, found, id_name) if not isinstance(source, pd.DataFrame) else None
    further = remembered_columns(top)
    time = _time_column(top, [*found.values(), *further.values()])
    columns = [*found.values(), *further.values(), *(at for at in (row_id, time) if at is not None)]
    # What follows the ids may be anything, even text with separators in it.
    ragged = joined is not None or not top.header or max(columns) < top.width - 1
    table = Table(top, columns, ragged)
    users, items = table.pairs(found)
    details = read_columns(table, further)
    if time is not None:
        details["timestamp"] = times_column(table, time, of_queries=True)
    if not table.live.any():
        raise top.source.error("no row has a user and an item.")
    pairs = pd.DataFrame(
        {"user": users.categorical(table.live), "item": items.categorical(table.live)}
    )
    for name, column in details.items():
        pairs[name] = column[table.live]
    header = None
    if joined is not None:
        pairs["id"] = table.columns[joined].filter(table.live).to_pandas()
        header = _kaggle_header(top, joined, pairs["id"][0])
    elif row_id is not None:
        ids = as_text(table.columns[row_id].filter(table.live)).to_pandas()
        if ids.is_unique and (ids != "").all():
            pairs["id"] = ids
            header = top.name(row_id), _prediction_name(top, columns)
    return PairsFile(pairs, header, top.source.skipped)


def _time_column(top: TableTop, taken: list[int]) -> int | None:
    """By its name, or among columns without one, by its looks."""
    if not top.conventions.times or top.source.options.timestamp_column == NO_COLUMN:
        return None
    if (named := named_columns(top, ["timestamp"]).get("timestamp")) is not None:
        return None if named in taken else named
    unnamed = [at for at in free_columns(top) if at not in taken and is_placeholder(top.name(at))]
    return next((at for at in unnamed if looks_like_times(top.sample(at))), None)


def _row_id_column(top: TableTop, found: dict[str, int], name: str | None) -> int | None:
    others = {at: top.name(at) for at in top.usable() if at not in found.values()}
    alike = [at for at, own in others.items() if name is not None and plain(own) == plain(name)]
    return None if "id" in found else next(iter(alike + best_named("id", others)), None)


def _prediction_name(top: TableTop, taken: list[int]) -> str:
    """The name of the file's own column of ratings, or else that of the model's."""
    others = {at: top.name(at) for at in range(top.width) if at not in taken}
    remembered = top.conventions.names.get("rating", "prediction")
    own = [others[at] for at in best_named("rating", others)]
    return own[0] if own and remembered not in others.values() else remembered


def is_kaggle_layout(
    source: Input, options: FileOptions = DEFAULTS, conventions: Conventions = UNKNOWN
) -> bool:
    """Whether the ids are joined as in a Kaggle sample submission. Reads only the top."""
    return joined_column(_top(source, options, conventions)) is not None


def _kaggle_header(top: TableTop, at: int, first_id: str) -> tuple[str, str]:
    """The file's own two names, or else those of the competition that has such ids."""
    usual = ("Id", "Prediction") if first_id.startswith("r") else ("sid_pid", "rating")
    others = [name for column in range(top.width) if column != at and (name := top.name(column))]
    rating = [name for name in others if role_of(name) == "rating"]
    return top.name(at) or usual[0], [*rating, *others, usual[1]][0]

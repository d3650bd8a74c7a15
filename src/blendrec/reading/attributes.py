"""Reading a table of users or items: its titles, and each other column as what it holds."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats, Ints
from blendrec.reading import cells
from blendrec.reading.columns import free_columns
from blendrec.reading.header import find_top
from blendrec.reading.names import role_of
from blendrec.reading.numbers import parse_numbers
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import TableOptions
from blendrec.reading.table import Coded, Table
from blendrec.reading.times import looks_day_first, parse_times
from blendrec.reading.titles import key_columns
from blendrec.reading.uses import FOR_FILTERS, UNUSED, embedding_runs, use_of

DATED_TITLES = 0.3  # The share of texts with a year, from which the years are a feature.
YEAR_OF = "{} (year)"

Kinds = Mapping[str, str] | None
"""For a later table: the kinds of the model's columns, by their names in lower case."""


class Column(NamedTuple):
    """A feature's cells that are not empty. A list's entries have bars between them."""

    name: str
    kind: str  # number, date, embedding, flag, category, list or text
    rows: Ints
    values: Floats | pa.Array
    asked_for: bool = False


@dataclass(frozen=True)
class AttributesFile:
    name: str
    ids: pd.Categorical  # One per row. An id may have several rows.
    titles: pd.DataFrame  # item, title: the last of each item that has one.
    columns: list[Column]
    unused: dict[str, str]  # Why, by column.
    for_filters: list[Column]  # Some of the unused ones.

    def account(self) -> str:
        """How each column was taken."""
        flags = [own.name for own in self.columns if own.kind == "flag"]
        uses = {own.name: own.kind for own in self.columns if own.kind != "flag"}
        if flags:
            uses[", ".join(flags) if len(flags) < 4 else f"{flags[0]} to {flags[-1]}"] = "flags"
        lines = [f"  {name}: {use}" for name, use in (uses | self.unused).items()]
        return "\n".join([f"{self.name}: {len(self.ids.categories):,} ids.", *lines])


class _Reader:
    """Gathers a table's features. Rows are numbered among its live ones."""

    def __init__(self, table: Table, options: TableOptions, owners: Ints, kinds: Kinds) -> None:
        self.table, self.options, self.owners, self.kinds = table, options, owners, kinds
        self.columns: list[Column] = []
        self.unused: dict[str, str] = {}
        self.for_filters: list[Column] = []

    def add_vectors(self, name: str, matrix: Floats) -> None:
        rows = np.arange(len(self.owners))
        self.columns.append(Column(name, "embedding", rows, matrix[self.table.live]))

    def add_embedding(self, run: list[int]) -> None:
        matrix = np.empty((len(self.table.live), len(run)), np.float32)
        for place, at in enumerate(run):
            matrix[:, place] = _floats(self.table.columns.pop(at))
        label = self.table.top.label
        self.add_vectors(f"{label(run[0])} to {label(run[-1])}", matrix)

    def add(self, name: str, column: Coded, kind: str | None, asked_for: bool) -> None:
        """Without a `kind`, the name and the cells decide."""
        rows = np.flatnonzero(~column.matching(cells.BLANK)[self.table.live])
        used, codes = np.unique(column.codes[self.table.live][rows], return_inverse=True)
        texts = column.texts if len(used) == len(column.texts) else column.texts.take(used)
        column = Coded(codes, pc.utf8_trim_whitespace(texts) if self.table.source.typed else texts)
        if not len(rows):
            kind = "empty"
        elif self.kinds is not None:  # A few rows cannot tell what a column holds.
            kind = self.kinds.get(name.casefold(), "unknown")
        elif len(used) == 1 and len(rows) == len(self.owners):
            kind = "constant"
        kind = kind or use_of(name, column, self.owners[rows], self.options.decimal)
        if kind not in UNUSED:
            self.columns += self._columns(name, kind, rows, column, asked_for)
            return
        self.unused[name] = UNUSED[kind]
        if kind in FOR_FILTERS:
            kind = cells.kind_of(column.texts, codes, self.options.decimal)
            if kind in ("flag", "number", "list", "category", "codes"):
                kind = "category" if kind == "codes" else kind
                self.for_filters += self._columns(name, kind, rows, column, asked_for)

    def _columns(
        self, name: str, kind: str, rows: Ints, column: Coded, asked_for: bool
    ) -> list[Column]:
        (codes, texts), years = column, []
        if kind == "flag":
            raised = Coded(codes, pc.utf8_lower(texts)).among(cells.TRUE)
            return [Column(name, kind, rows[raised], np.ones(raised.sum()))]
        if kind == "text" and self._has_years(name, texts):
            years = [Column(YEAR_OF.format(name), "number", rows, cells.years(texts)[codes])]
            texts = pc.replace_substring_regex(texts, cells.YEAR, "")
        values = self._parsed(kind, texts)
        values = values[codes] if isinstance(values, np.ndarray) else values.take(codes)
        if isinstance(values, np.ndarray) and np.isnan(values).all():
            raise self.table.top.error(f"{name!r} holds no {kind}; see the option `features`.")
        return [*years, Column(name, kind, rows, values, asked_for)]

    def _has_years(self, name: str, texts: pa.Array) -> bool:
        if self.kinds is not None:
            return YEAR_OF.format(name).casefold() in self.kinds
        return cells.share(texts, cells.YEAR) > DATED_TITLES

    def _parsed(self, kind: str, texts: pa.Array) -> Floats | pa.Array:
        if kind == "number":
            return cells.amounts(texts, self.options.decimal)
        if kind == "date":
            day_first = self.options.day_first
            return parse_times(texts, looks_day_first(texts) if day_first is None else day_first)
        if kind == "embedding":
            return cells.vectors(texts)
        return cells.entries(texts) if kind == "list" else texts


def _floats(column: pa.ChunkedArray) -> Floats:
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.float64(), safe=False).to_numpy()
    codes, texts = Coded.of(column)
    return parse_numbers(texts)[codes]


def _titles(ids: Coded, titles: Coded | None, table: Table) -> pd.DataFrame:
    if titles is None:
        return pd.DataFrame({"item": [], "title": []}, dtype="str")
    rows = table.live & ~titles.matching("^$")
    frame = pd.DataFrame({"item": ids.categorical(rows), "title": titles.categorical(rows)})
    return frame.astype(str).drop_duplicates("item", keep="last", ignore_index=True)


def read_attributes(
    source: Input, side: str, options: TableOptions, kinds: Kinds = None
) -> AttributesFile:
    """`side` is `user` or `item`."""
    top = find_top(open_source(source, options, f"{side}s"), judged=1)
    id_at, title_at = key_columns(top, side)
    asked = {top.position("features", x): str(kind) for x, kind in options.features.items()}
    others = [at for at in free_columns(top) if at != id_at]
    typed = ((at, top.source.vectors(at)) for at in others if asked.get(at) in (None, "embedding"))
    vectors = {at: matrix for at, matrix in typed if matrix is not None}
    others = [at for at in others if at not in vectors]
    table = Table(top, [id_at, *others])
    ids = table.ids(id_at, side)
    if not table.live.any():
        raise top.error(f"no row has the id of a {side}.")

    reader, titles = _Reader(table, options, ids.codes[table.live], kinds), None
    for at, matrix in vectors.items():
        reader.add_vectors(top.label(at), matrix)
    runs = embedding_runs(top, [at for at in others if at not in asked])
    named = [at for at in others if asked.get(at) == "embedding"]
    for run in runs + ([named] if len(named) > 1 else []):
        reader.add_embedding(run)
    for at in [at for at in others if at in table.columns]:
        column, kind = table.coded(at), asked.get(at)
        if at == title_at:
            titles, kind = column, kind or "text"
        elif role_of(top.name(at)) == ("item" if side == "user" else "user"):
            kind = kind or "ids"  # Who tagged what would tell which pairs are held out.
        reader.add(top.label(at), column, kind, asked_for=at in asked)
    return AttributesFile(
        name=top.source.name,
        ids=ids.categorical(table.live),
        titles=_titles(ids, titles, table),
        columns=reader.columns,
        unused=reader.unused,
        for_filters=reader.for_filters,
    )

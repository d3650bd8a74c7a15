"""The items' columns, as lists are filtered and capped by them."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats, Ints, Mask
from blendrec.data.attributes import Attribute, Attributes
from blendrec.data.ids import Ids, Texts, pair_keys
from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
lazy from blendrec.reading.cells import FALSE, TRUE

LONGEST_CELLS = 100  # Bytes, on average. A column of longer texts is prose, and is not kept.
RANGE = ".."


def _folded(texts: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")))


def _rows(items: Ints, labels: Ints, n_items: int, width: int) -> Rows:
    items, labels = np.divmod(np.unique(pair_keys(items, labels, width)), max(width, 1))
    starts = np.searchsorted(items, np.arange(n_items + 1))
    return Rows(starts, labels.astype(np.int32), np.ones(len(labels), np.float32), width)


@dataclass(frozen=True)
class Labels:
    """A column's distinct values, and which each item has. A flag's one value is 1."""

    kind: str  # As an attribute's.
    texts: Texts | None  # In lower case.
    numbers: Floats | None
    of_items: Rows

    @classmethod
    def of(cls, column: Attribute, items: Ints, n_items: int) -> Self:
        """`items` has the index of each cell's item."""
        if column.texts is None:
            assert column.numbers is not None
            is_number = ~np.isnan(column.numbers)
            numbers, labels = np.unique(column.numbers[is_number], return_inverse=True)
            rows = _rows(items[is_number], labels, n_items, len(numbers))
            return cls(column.kind, None, numbers, rows)
        cells = pa.chunked_array([pa.array(column.texts.index, pa.large_string())]).combine_chunks()
        if column.kind == "list":
            lists = pc.split_pattern(cells, "|")
            cells, items = lists.flatten(), items[pc.list_parent_indices(lists).to_numpy()]
        is_filled = pc.not_equal(cells, "")
        coded = _folded(cells.filter(is_filled)).dictionary_encode()
        items = items[is_filled.to_numpy(zero_copy_only=False)]
        rows = _rows(items, coded.indices.to_numpy(), n_items, len(coded.dictionary))
        return cls(column.kind, Texts.of(coded.dictionary), None, rows)

    def _having(self, is_wanted: Mask) -> Mask:
        return self.of_items.sums(is_wanted[self.of_items.columns]) > 0

    def _texts_among(self, name: str, values: list[Any]) -> Mask:
        assert self.texts is not None
        wanted = _folded(pa.array([str(own) for own in values], pa.string())).to_pylist()
        is_wanted, places = np.zeros(self.of_items.width, bool), self.texts.places
        is_wanted[[places[own] for own in wanted if own in places]] = True
        if wanted and not is_wanted.any():
            some = self.texts.strings[:10_000].tolist()
            close = ", ".join(map(repr, get_close_matches(wanted[0], some, cutoff=0)))
            raise BlendrecError(f"No item has {values[0]!r} in {name!r}. The closest are {close}.")
        return is_wanted

    def _number(self, name: str, value: Any) -> float:
        try:
            number = pd.Timestamp(value).timestamp() if self.kind == "date" else float(value)
        except TypeError, ValueError:
            number = np.nan
        if np.isnan(number):
            raise BlendrecError(
                f"{name!r} holds a {self.kind}, and {value!r} is none. A range is LOW{RANGE}HIGH."
            )
        return number

    def _numbers_within(self, name: str, value: Any) -> Mask:
        assert self.numbers is not None
        low, is_range, high = str(value).partition(RANGE)
        if not is_range:
            return self.numbers == self._number(name, low)
        lowest = self._number(name, low) if low.strip() else -np.inf
        highest = self._number(name, high) if high.strip() else np.inf
        return (lowest <= self.numbers) & (self.numbers <= highest)

    def _flagged(self, name: str, value: Any) -> Mask:
        if (word := str(value).strip().lower()) not in TRUE + FALSE:
            raise BlendrecError(f"{name!r} is true or false, and cannot be {value!r}.")
        return (self.of_items.counts > 0) == (word in TRUE)

    def matching(self, name: str, wanted: Any) -> Mask:
        """The items that have the `wanted` value, or any of several. `name` is the column's."""
        is_several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        values = list(wanted) if is_several else [wanted]
        if self.texts is not None:
            return self._having(self._texts_among(name, values))
        found = np.zeros(len(self.of_items), bool)
        for value in values:
            if self.kind == "flag":
                found |= self._flagged(name, value)
            else:
                found |= self._having(self._numbers_within(name, value))
        return found


def labels_of(table: Attributes, items: Ids) -> dict[str, Labels]:
    """By column. `items` lists every id of the table."""
    places, found = items.index.get_indexer(table.ids.index), {}
    for name, column in (table.for_filters | table.columns).items():
        size = len(column.texts.utf8) if column.texts else 0
        is_prose = column.kind == "text" and size > LONGEST_CELLS * len(column.owners)
        if column.kind != "embedding" and not is_prose:
            found[name] = Labels.of(column, places[column.owners], items.slots)
    return found

"""From users' own ids, which are text, to indices and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Ints


def simplified(ids: Sequence[str] | np.ndarray) -> list[str]:
    """Ids without what other programs add or drop: case, spaces, leading zeros and a `.0`."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pa.array(ids, pa.large_string())))
    return pc.replace_substring_regex(text, r"^0*([0-9]+)([.,]0+)?$", r"\1").to_pylist()


@dataclass(frozen=True)
class Texts:
    """Strings as two plain arrays, which `blendrec.storage.store` can save."""

    utf8: np.ndarray
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        array = pa.concat_arrays(pa.chunked_array([pa.array(strings, pa.large_string())]).chunks)
        _, offsets, data = array.buffers()
        ends = np.frombuffer(offsets, np.int64, len(array) + 1)
        return cls(np.frombuffer(data or b"", np.uint8, ends[-1]), ends)

    def _arrow(self) -> pa.Array:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.utf8)
        return pa.LargeStringArray.from_buffers(len(self.offsets) - 1, *buffers)

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self._arrow().to_pandas())

    @cached_property
    def strings(self) -> np.ndarray:
        """As Python's own objects, which are quicker than `index` for a few at a time."""
        return self._arrow().to_numpy(zero_copy_only=False)

    @cached_property
    def places(self) -> dict[str, int]:
        return {own: place for place, own in enumerate(self.strings)}


def _categorical(ids: pd.Series) -> pd.Categorical:
    return ids.array if isinstance(ids.array, pd.Categorical) else pd.Categorical(ids)


@dataclass(frozen=True)
class Ids(Texts):
    """Known ids in order. One more index follows theirs, and stands for every unknown id."""

    @classmethod
    def among(cls, *columns: pd.Series) -> Self:
        """Sorted by length, then text: numbers come in order, and row order changes nothing."""
        used = [
            pa.array(ids.categories[np.bincount(ids.codes, minlength=len(ids.categories)) > 0])
            for ids in map(_categorical, columns)
            if len(ids)
        ]
        text = pa.large_string()
        names = pa.chunked_array([part.cast(text) for part in used], text).unique()
        keys = pa.table({"length": pc.binary_length(names), "text": names})
        order = pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names])
        return cls.of(names.take(order))

    def followed_by(self, others: Ids) -> Self:
        """These ids, with the same indices, and then the others that are not among them."""
        return self.of(self.index.append(others.index[~others.index.isin(self.index)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def unknown(self) -> int:
        return len(self)

    @property
    def slots(self) -> int:
        """The number of indices, with that of the unknown ids."""
        return len(self) + 1

    def indices(self, ids: pd.Series) -> Ints:
        column = _categorical(ids)
        found = self.index.get_indexer(column.categories)
        return np.where(found < 0, self.unknown, found).astype(np.int32)[column.codes]

    def find(self, ids: Iterable[str]) -> Ints:
        """`indices`, for the ids of one request."""
        places, unknown = self.places, self.unknown
        return np.array([places.get(own, unknown) for own in ids], np.int32)

    @cached_property
    def by_simple_spelling(self) -> dict[str, str]:
        """Empty if ids differ only by such spellings, since then the spelling matters here."""
        found = dict(zip(simplified(self.strings), self.strings, strict=True))
        return found if len(found) == len(self) else {}

    def spell(self, indices: Ints) -> pd.Categorical:
        return pd.Categorical.from_codes(indices, dtype=self._dtype, validate=False)

    @cached_property
    def _dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.index)


def numbered(ids: pd.Series) -> Ints:
    """Each id's index among those of its own column."""
    return Ids.among(ids).indices(ids)


def pair_keys(users: Ints, items: Ints, n_items: int) -> Ints:
    """One int64 per pair, ordered by user and then item."""
    keys = users.astype(np.int64)
    keys *= n_items
    keys += items
    return keys


def stack_pairs(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The `user` and `item` columns of several tables, one after another."""
    filled = [frame for frame in frames if len(frame)]
    if not filled:
        return pd.DataFrame({"user": [], "item": []}, dtype="str").astype("category")
    columns = {}
    for side in "user", "item":
        ids = Ids.among(*(frame[side] for frame in filled))
        columns[side] = ids.spell(np.concatenate([ids.indices(frame[side]) for frame in filled]))
    return pd.DataFrame(columns)

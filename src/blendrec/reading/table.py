"""The chosen columns of a whole table, with the means to blame a row."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Ints, Mask
from blendrec.reading.header import TableTop
from blendrec.reading.source import Request, shown

ROUNDED = r"^-?\d(\.\d+|,\d+)?[eE]\+[1-9]\d$"  # As a spreadsheet writes a long number.


def as_text(values: pa.Array) -> pa.Array:
    """Values as a CSV would spell them: 12.0 is 12, and a null is empty."""
    text = values.cast(pa.large_string())
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        numbers = values.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 2.0**63))
        integers = pc.if_else(whole, numbers, 0.0).cast(pa.int64(), safe=False)
        if pa.types.is_decimal(values.type):
            text = pc.replace_substring_regex(text, r"\.0*$", "")
            text = pc.if_else(pc.equal(numbers, 0), "0", text)  # Arrow spells it 0E-10.
        else:
            text = pc.if_else(whole, integers.cast(text.type), text)
            text = pc.if_else(pc.is_nan(numbers), None, text)
    return text.fill_null("")


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def _rounded(floats: pa.ChunkedArray) -> Mask:
    """The values that are too large for their type to hold every whole number."""
    values = floats.to_numpy()
    return np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)


class Coded(NamedTuple):
    """A column as its distinct texts and a code per row, so that each text is handled once."""

    codes: Ints
    texts: pa.Array

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Coded:
        coded = pc.dictionary_encode(column, null_encoding="encode")
        if not coded.num_chunks:
            return cls(np.empty(0, np.int32), pa.array([], pa.large_string()))
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in coded.chunks])
        return cls(codes, as_text(coded.chunks[-1].dictionary))

    def matching(self, pattern: str) -> Mask:
        return as_mask(pc.match_substring_regex(self.texts, pattern))[self.codes]

    def among(self, texts: Iterable[str]) -> Mask:
        return as_mask(pc.is_in(self.texts, pa.array(texts, self.texts.type)))[self.codes]

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]].as_py()

    def categorical(self, rows: Mask) -> pd.Categorical:
        """The chosen rows, with only the categories that they use."""
        codes = self.codes if rows.all() else self.codes[rows]
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        if not used.all():
            codes = (np.cumsum(used, dtype=np.int32) - 1)[codes]
        return pd.Categorical.from_codes(codes, pd.Index(self.texts.filter(used).to_pandas()))


class Table:
    """Columns by position. `live` marks the rows that hold data and are not refused."""

    def __init__(self, top: TableTop, columns: list[int], ragged: bool = False) -> None:
        self.top, self.source, self.options = top, top.source, top.source.options
        request = Request(columns, top.after, None if ragged else top.width)
        cells, self.lines = self.source.read(request)
        self.columns: dict[int, pa.ChunkedArray] = {}
        empty = np.ones(len(self.lines), bool)
        headers = np.full(len(self.lines), top.header is not None and not self.source.typed)
        trim = not (self.source.typed or self.options.keep_spaces)
        for at in columns:
            column = cells.pop(0)
            self.columns[at] = column = pc.utf8_trim_whitespace(column) if trim else column
            if empty.any():
                text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
                blank = pc.equal(column, "") if text else column.is_null(nan_is_null=True)
                empty &= as_mask(blank.fill_null(True))
            if headers.any():
                headers &= as_mask(pc.equal(column, top.name(at)))
        self.source.skip("empty", int(empty.sum()))
        self.source.skip("repeated header", int((headers & ~empty).sum()))
        self.live = ~(empty | headers)

    def refuse(self, bad: Mask, problem: Callable[[int], str], fix: str) -> None:
        """Stop at the first `bad` row, or leave them all out if the user asked to."""
        bad = bad & self.live
        if bad.any():
            row = int(bad.argmax())
            self.source.refuse(self.lines[row], problem(row), fix, int(bad.sum()))
            self.live &= ~bad

    def peek(self, at: int) -> Coded:
        return Coded.of(self.columns[at])

    def coded(self, at: int) -> Coded:
        """A column, which the table then forgets to save memory."""
        return Coded.of(self.columns.pop(at))

    def ids(self, at: int, role: str) -> Coded:
        floats = self.columns[at] if pa.types.is_floating(self.columns[at].type) else None
        ids = self.coded(at)
        self.refuse(
            ids.matching(ROUNDED) if floats is None else _rounded(floats),
            lambda row: (
                f"the {role} {ids.text(row)} in {self.top.label(at)!r} is a float that has lost "
                "digits, so different ids may have merged"
            ),
            "Export the ids again, as text or integers.",
        )
        self.refuse(
            ids.matching(r"^\s*$"),
            lambda row: f"the {role} in {self.top.label(at)!r} is empty",
            f"Correct the {self.source.unit}, or set the option `{role}_column`.",
        )
        if "separator" in self.source.how:
            lines = f"(?s)\\n.*\\x{{{ord(self.source.how['separator'][0]):x}}}"
            self.refuse(
                ids.matching(lines),
                lambda row: f"the {role} {shown(ids.text(row))} runs over several rows",
                "Close its quote, or set the option `quoting` to none.",
            )
        return ids

    def joined_ids(self, at: int) -> tuple[Coded, Coded]:
        """The users and items of ids such as r44_c1 or 0_11."""
        ids = self.columns[at].cast(pa.string()).fill_null("")
        sample = self.top.sample(at)
        lettered = 2 * sum(cell.startswith("r") for cell in sample) > len(sample)
        split = pc.if_else(pc.match_substring(ids, "_"), ids, "_")
        halves = pc.split_pattern(split, "_", max_splits=1)
        sides, example = [], "r44_c1" if lettered else "0_11"
        for index, letter in enumerate("rc" if lettered else ("", "")):
            side = Coded.of(pc.list_element(halves, index))
            self.refuse(
                ~side.matching(rf"^{letter}\d+$"),
                lambda row: f"{shown(ids[row].as_py())} is not an id like {example}",
                "Correct it, or set the options `user_column` and `item_column`.",
            )
            sides.append(Coded(side.codes, pc.utf8_slice_codeunits(side.texts, len(letter))))
        return sides[0], sides[1]

    def pairs(self, found: dict[str, int]) -> tuple[Coded, Coded]:
        if "id" in found:
            return self.joined_ids(found["id"])
        if "user" not in found:
            nobody = Coded(np.zeros(len(self.lines), np.int32), pa.array(["new"]))
            return nobody, self.ids(found["item"], "item")
        return self.ids(found["user"], "user"), self.ids(found["item"], "item")

"""Further columns of a rating, such as its device, which the option `feature_columns` names."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from blendrec.arrays import Floats, Mask
from blendrec.ratings import FEATURE
from blendrec.reading.cells import BLANK, MOSTLY, amounts
from blendrec.reading.header import TableTop
from blendrec.reading.names import plain
from blendrec.reading.source import shown
from blendrec.reading.table import Coded, Table

MOST_COLUMNS = 8
MOST_CODES = 12  # A column with no more distinct numbers than this holds categories.

Kind = Literal["number", "category"]
Circumstances = dict[str, Floats | pd.Categorical]


def asked_columns(top: TableTop, taken: Mapping[str, int]) -> dict[str, int]:
    """In the ratings: the positions of the columns that the option names, by their plain names."""
    found = {}
    for wanted in top.source.options.feature_columns:
        at = top.position("feature_columns", wanted)
        if at in taken.values():
            raise top.error(f"the option `feature_columns` names {wanted!r}, which is taken.")
        if not plain(top.name(at)):
            raise top.error("a feature column needs a name, by which queries can give it too.")
        found[plain(top.name(at))] = at
    if len(found) > MOST_COLUMNS:
        raise top.error(f"`feature_columns` names {len(found)}, and the limit is {MOST_COLUMNS}.")
    return found


def remembered_columns(top: TableTop) -> dict[str, int]:
    """In a later table: those of the model's feature columns that it has."""
    names = {plain(top.name(at)): at for at in top.usable()}
    return {name: names[name] for name in top.conventions.features if name in names}


def read_columns(table: Table, columns: Mapping[str, int]) -> Circumstances:
    """Numbers with NaN for a blank, or categories with the empty text, for every row."""
    read: Circumstances = {}
    for name, at in columns.items():
        cells = table.coded(at)
        cells = Coded(
            cells.codes,
            pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells.texts, "NFKC"))),
        )
        numbers, blank = (
            amounts(cells.texts, table.options.decimal)[cells.codes],
            cells.matching(BLANK),
        )
        words = ~np.isfinite(numbers) & ~blank & table.live
        many = len(np.unique(numbers[table.live])) > MOST_CODES
        kind = table.top.conventions.features.get(name)
        few_words = words.sum() <= (1 - MOSTLY) * np.count_nonzero(table.live & ~blank)
        if kind == "number" or (kind is None and many and few_words):
            _refuse_words(table, at, cells, words)
            read[FEATURE + name] = numbers
        else:
            read[FEATURE + name] = _categories(cells, blank)
    return read


def _refuse_words(table: Table, at: int, cells: Coded, words: Mask) -> None:
    label = table.top.label(at)
    table.refuse(
        words,
        lambda row: f"{shown(cells.text(row))} in {label!r} is not a number",
        "Correct it, or leave it empty.",
    )


def _categories(cells: Coded, blank: Mask) -> pd.Categorical:
    """1.0 is 1, since a column with gaps becomes floats in many programs."""
    texts = pc.replace_substring_regex(cells.texts, r"^(-?\d+)[.,]0+$", r"\1").to_pylist()
    codes, names = pd.factorize(pd.Index([*texts, ""]))
    return pd.Categorical.from_codes(codes[np.where(blank, -1, cells.codes)], names)


def kinds_of(columns: Circumstances) -> dict[str, Kind]:
    return {
        name.removeprefix(FEATURE): "category" if own.dtype == "category" else "number"
        for name, own in columns.items()
    }

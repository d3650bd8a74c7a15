"""What a column of a table of users or items is good for, by its name and its cells."""

import re

import numpy as np
import pandas as pd

from blendrec.arrays import Ints
from blendrec.reading import cells
from blendrec.reading.header import TableTop, is_number
from blendrec.reading.names import names_a_thing, words_of
from blendrec.reading.table import Coded

SUMMARY_WORDS = "rating ratings rated score stars vote votes popularity rank likes"
OTHER_RATINGS = "age content maturity mpaa credit energy"
REVIEW_WORDS = "review reviews"
CODE_WORDS = "zip zipcode postcode code"
UNUSED = {
    "none": "left out by the option",
    "unknown": "ignored, as the model has no such column",
    "empty": "ignored, as it is empty",
    "constant": "ignored, as it never varies",
    "links": "ignored, as it holds links",
    "codes": "ignored, as its values hardly repeat",
    "ids": "ignored, as it holds ids",
    "summary": "left out, as it may summarise the ratings",
}
FOR_FILTERS = {"constant", "codes", "summary"}  # Of those, what a list can still be filtered by.


def _has(name: str, words: str) -> bool:
    return not words_of(name).isdisjoint(words.split())


def _is_summary(name: str, column: Coded) -> bool:
    """A rating of `PG` is none, but the words of reviews are one."""
    if _has(name, SUMMARY_WORDS) and not _has(name, OTHER_RATINGS):
        return bool(column.matching(r"^[-+.]?\d").mean() > 0.5)
    return _has(name, REVIEW_WORDS)


def use_of(name: str, column: Coded, owners: Ints, decimal: str | None) -> str:
    """A kind of feature, or a key of `UNUSED`. No cell is empty, and `owners` number their ids."""
    if _is_summary(name, column):
        return "summary"
    # A value that one id repeats over its rows counts once.
    codes = pd.DataFrame({"id": owners, "code": column.codes}).drop_duplicates()["code"].to_numpy()
    if names_a_thing(name) or _has(name, CODE_WORDS):
        return "category" if 2 * len(np.unique(codes)) <= len(codes) else "ids"
    return cells.kind_of(column.texts, codes, decimal)


def embedding_runs(top: TableTop, columns: list[int]) -> list[list[int]]:
    """Columns of fractions whose names differ only by a number, as `e0`, `e1` and so on."""
    runs: dict[str, list[int]] = {}
    for at in columns:
        filled = [cell for cell in top.sample(at) if cell]
        fraction = any(re.search(r"[.,]\d*[1-9]", cell) for cell in filled)
        if fraction and all(map(is_number, filled)) and not _has(top.name(at), SUMMARY_WORDS):
            runs.setdefault(re.sub(r"\d+", "", top.name(at)), []).append(at)
    return [run for run in runs.values() if len(run) >= cells.FEWEST_DIMENSIONS]

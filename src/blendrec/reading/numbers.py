"""Reading ratings."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats, Mask
from blendrec.reading.header import NUMBER, is_number
from blendrec.reading.source import shown
from blendrec.reading.table import Coded, Table, as_mask

BLANKS = ("", "NA", "NaN", "nan")


def parse_numbers(texts: pa.Array) -> Floats:
    """Numbers with either decimal mark; NaN for anything else."""
    texts = pc.replace_substring(pc.utf8_trim_whitespace(texts), "−", "-")
    numbers = pc.if_else(pc.match_substring_regex(texts, NUMBER), texts, "nan")
    return np.array(pc.replace_substring(numbers, ",", ".").cast(pa.float64()))


def rating_values(table: Table, cells: Coded, blanks: Sequence[str]) -> tuple[Floats, Mask]:
    """For each distinct text: its number (NaN if it is none), and whether it means "unrated"."""
    options = table.options
    values = parse_numbers(cells.texts)
    markers = [float(m.replace(",", ".")) for m in options.missing if is_number(m)]
    unrated = np.isin(values, [*markers, 0.0] if options.zero_is_unrated else markers)
    words = pa.array([*options.missing, *blanks], cells.texts.type)
    unrated |= as_mask(pc.is_in(cells.texts, words))
    rated = np.isfinite(values) & ~unrated
    comma, point = (as_mask(pc.match_substring(cells.texts, mark)) & rated for mark in ",.")
    if options.decimal:
        rated &= ~(comma if options.decimal == "." else point)
    elif comma.any():
        grouped = as_mask(pc.match_substring_regex(cells.texts, r"^[^0-9]?[1-9]\d{0,2}[.,]\d{3}$"))
        doubtful = grouped & (point | comma) if point.any() or grouped[comma].all() else None
        if doubtful is not None and doubtful.any() and not _is_usual_comma(table, point):
            cell = int(doubtful[cells.codes].argmax())
            raise table.source.error(
                f"the mark in the rating {shown(cells.text(cell))} may set off decimals or "
                "thousands. Set the option `decimal`, and write ratings without thousands marks.",
                table.lines[cell % len(table.lines)],
            )
        table.source.how["decimal"] = ","
    return np.where(rated, values, np.nan), unrated


def _is_usual_comma(table: Table, point: Mask) -> bool:
    return table.top.conventions.decimal == "," and not point.any()


def not_a_number(text: str, label: str) -> str:
    if not text:
        return f"the rating in {label!r} is empty"
    return f"the rating {shown(text)} in {label!r} is not a number"


def ratings_column(table: Table, at: int, blanks: Sequence[str]) -> Floats:
    """Each row's rating; NaN where it is one of `blanks`, or an option says that there is none."""
    cells = table.coded(at)
    values, unrated = rating_values(table, cells, blanks)
    bad = (np.isnan(values) & ~unrated)[cells.codes]
    fix = "If that means no rating, add it to the option `missing`"
    if table.options.decimal:
        fix += f"; the option `decimal` is {table.options.decimal!r}"
    if bad[:1].any() and not table.top.header:
        fix += "; if this is a header or a title, set the option `header` or `skip_lines`"
    table.refuse(
        bad,
        lambda row: not_a_number(cells.text(row), table.top.label(at)),
        f"{fix}; for another column, set the option `rating_column`.",
    )
    return values[cells.codes]

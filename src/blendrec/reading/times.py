"""Reading epochs and dates as seconds since 1970, UTC."""

import warnings
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats
from blendrec.reading.numbers import BLANKS, parse_numbers
from blendrec.reading.source import shown
from blendrec.reading.table import Coded, Table, as_mask

_YEAR_LAST = r"^(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b"
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # By their digits.
_IGNORE = "To ignore the times, set the option `timestamp_column` to none."


def times_column(table: Table, at: int, of_queries: bool = False) -> Floats:
    """Queries' times may be blank. Any later table's must be of the ratings' kind."""
    column = table.columns.pop(at)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        blank = pc.or_(pc.equal(column, ""), pc.utf8_is_space(column))
        column = pc.if_else(pc.or_(blank, pa.array(~table.live)), None, column)
    seconds = _regular(column)
    if seconds is None:
        cells = Coded.of(column)
        seconds = parse_times(cells.texts, _day_first(table, cells))[cells.codes]
    bad = ~np.isfinite(seconds)
    if bad.all() or (of_queries and bad.any()):
        blank = Coded.of(column).among(BLANKS)
        if of_queries or blank.all():
            bad &= ~blank
    problem = f"in {table.top.label(at)!r} is not a date or a number"
    table.refuse(
        bad,
        lambda row: f"the time {shown(str(column[row].as_py() or ''))} {problem}",
        _IGNORE,
    )
    if table.top.conventions.times == "dates" and kind_of_times(seconds) != "dates":
        problem = f"in {table.top.label(at)!r} is no date, as the ratings' times are"
        table.refuse(
            np.isfinite(seconds), lambda row: f"the time {seconds[row]:g} {problem}", _IGNORE
        )
    return seconds


def kind_of_times(seconds: Floats) -> Literal["dates", "numbers"]:
    """Positions and a spreadsheet's serial dates would all fall in the first days of 1970."""
    return "numbers" if np.fmax.reduce(np.abs(seconds), initial=0) < 1e6 else "dates"


def _from_numbers(numbers: Floats) -> Floats:
    """Dates such as 20240131 if all the numbers are, and otherwise epochs."""
    lowest, highest = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=0)
    for digits, form in _COMPACT.items():
        year = 10 ** (digits - 4)
        if 1900 * year <= lowest <= highest < 2100 * year:
            codes, distinct = pd.factorize(numbers)
            dates = pd.to_datetime(
                distinct.astype(np.int64).astype(str), format=form, errors="coerce", utc=True
            )
            if dates.notna().all():
                return np.where(codes < 0, np.nan, _seconds(dates.to_series())[codes])
    return _from_epoch(numbers)


def _seconds(dates: pd.Series) -> Floats:
    return (dates - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds().to_numpy()


def _from_epoch(numbers: Floats) -> Floats:
    """Past the year 5000, a number counts milliseconds, microseconds or nanoseconds."""
    for _ in range(3):
        if (numbers > 1e11).any():
            numbers = np.where(numbers > 1e11, numbers / 1000, numbers)
    return numbers


def _regular(column: pa.ChunkedArray) -> Floats | None:
    """Arrow's fast read of a column that is all numbers, or all ISO dates."""
    for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            column[:100].cast(kind, safe=False)  # Failing on every row is slow.
            values = column.cast(kind, safe=False)
            if kind == pa.float64():
                return _from_numbers(values.to_numpy())
            return values.cast(pa.int64()).to_numpy() / 1e6
    return None


def parse_times(texts: pa.Array, day_first: bool) -> Floats:
    """The seconds of each text; NaN where it is no time."""
    seconds = _from_numbers(parse_numbers(texts)).copy()
    texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"\3/\1/\4" if day_first else r"\1/\3/\4")
    dated = as_mask(pc.match_substring_regex(texts, r"\d{4}|\d/\d+/\d|\d-[A-Za-z]+-\d"))
    for form in (None, "mixed"):  # The first date's own form is much faster, where it fits.
        left = np.isnan(seconds) & dated
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                texts.filter(left).to_pandas(), format=form, errors="coerce", utc=True
            )
        seconds[left] = _seconds(dates)
    return seconds


def looks_day_first(texts: pa.Array) -> bool:
    """For dates whose order matters little: whether any has dots, or starts above 12."""
    return bool(pc.any(pc.match_substring_regex(texts, r"^(\d\d?\.|(1[3-9]|[23]\d)[-/])")).as_py())


def _day_first(table: Table, cells: Coded) -> bool:
    """The order of dates such as 01/02/2024, which must be one for the whole file."""
    parts = pc.extract_regex(cells.texts, _YEAR_LAST).flatten()
    first, second = (parts[at].cast(pa.int32()).fill_null(0).to_numpy() for at in (0, 2))
    day_first = table.options.day_first
    if not first.any():
        return False
    if day_first is None:
        days, months = int((first > 12).sum()), int((second > 12).sum())
        dotted = pc.all(pc.equal(parts[1], ".")).as_py()
        doubtful = (first != second)[cells.codes] & table.live
        day_first = days >= months
        if not (days or months) and table.top.conventions.day_first is not None:
            day_first = table.top.conventions.day_first
        elif not (days or months or dotted) and doubtful.any():
            row = int(doubtful.argmax())
            raise table.source.error(
                f"the date {shown(cells.text(row))} may have the day or the month first. "
                f"Set the option `day_first` to true or false. {_IGNORE}",
                table.lines[row],
            )
    order = "day first" if day_first else "month first"
    table.source.how["dates"] = order
    table.refuse(
        ((second if day_first else first) > 12)[cells.codes],
        lambda row: f"the date {shown(cells.text(row))} does not have the {order}",
        f"Correct it, or set the option `day_first`. {_IGNORE}",
    )
    return day_first

"""Stopping at numbers that may be no ratings."""

from blendrec.reading.conventions import Conventions
from blendrec.reading.entries import Entries
from blendrec.reading.source import Source


def check_against_scale(source: Source, entries: Entries, conventions: Conventions) -> None:
    """Stop at a new user's value that is far off the model's scale, or is a 0 or -1 off it."""
    low, high, options = conventions.lowest, conventions.highest, source.options
    if low is None or high is None or options.values_are_ratings:
        return
    values, slack = entries.values, (high - low) / 4
    odd = (values < low - slack) | (values > high + slack)
    odd |= (values < low) & ((values == 0) | (values == -1))
    if options.zero_is_unrated is False:
        odd &= values != 0
    odd &= entries.live
    if not odd.any():
        return
    row = int(odd.argmax())
    value, count = values[row], int((values[odd] == values[row]).sum())
    flag = "--zero-is-unrated" if value == 0 else f"--missing={value:g}"
    raise source.error(
        f"the rating {value:g} ({count:,} of {entries.live.sum():,} rows) is outside the model's "
        f"scale, {low:g} to {high:g}. If it means no rating, give {flag} on the command line; in "
        "Python, drop those rows or set their rating to NaN. If it is a rating, put it on the "
        "model's scale.",
        entries.line_of(row),
    )

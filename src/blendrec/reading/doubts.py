"""Stopping at numbers that may be no ratings."""

from blendrec.errors import BlendrecError
from blendrec.reading import scale
from blendrec.reading.conventions import Conventions
from blendrec.reading.entries import Entries
from blendrec.reading.scale import Levels
from blendrec.reading.source import Source

AS_EVENTS = "set `data.feedback` (--feedback) to events, and the option `weight_column` for counts"
_IF_RATINGS = "set the option `values_are_ratings`"


def check_values(source: Source, entries: Entries, levels: Levels, by_position: bool) -> None:
    """Stop at outliers, markers for "unrated" and counts. `levels` are those of the ratings."""
    if source.options.values_are_ratings:
        return

    def doubt(value: float, problem: str) -> BlendrecError:
        row = int(((entries.values == value) & entries.live).argmax())
        return source.error(f"the rating {value:.12g} {problem}", entries.line_of(row))

    far = scale.far_out(levels)
    if scale.has_long_tail(levels.only(~far)):
        kind = f"is far above the median, {levels.median:g}, as with counts or amounts"
        raise doubt(levels.values[-1], _other_numbers(kind, levels))
    if by_position and scale.may_be_ids(levels):
        kind = f"is one of {len(levels.values):,} whole numbers, as with ids or counts"
        raise doubt(levels.values[-1], _other_numbers(kind, levels))
    odd = far.copy()
    odd[~far] = scale.stray_negatives(levels.only(~far))
    if odd.any():
        strays = levels.only(odd)
        commonest = strays.values[strays.counts.argmax()]
        raise doubt(commonest, _off_the_scale(strays, levels.only(~odd)))
    if source.options.zero_is_unrated is None and scale.has_too_many_zeros(levels):
        rest = levels.only(levels.values != 0)
        raise doubt(
            0,
            f"makes up {levels.rows - rest.rows:,} of {levels.rows:,}, and the others go from "
            f"{rest.values[0]:g} to {rest.values[-1]:g}. If 0 means no rating, set the option "
            "`zero_is_unrated`; if it is a rating, set that to false (--no-zero-is-unrated).",
        )


def _other_numbers(kind: str, levels: Levels) -> str:
    return (
        f"{kind}. If so, these are {levels.rows:,} events without ratings: {AS_EVENTS}. If "
        f"another column holds the ratings, set the option `rating_column`; if this one does, "
        f"{_IF_RATINGS}."
    )


def _off_the_scale(strays: Levels, rest: Levels) -> str:
    listed = ", ".join(f"{value:.12g}" for value in strays.values[:10])
    more = ", ..." if len(strays.values) > 10 else ""
    return (
        f"lies apart from the others, which go from {rest.values[0]:g} to {rest.values[-1]:g} "
        f"(apart: {strays.rows:,} of {strays.rows + rest.rows:,}). If it is a mistake or means no "
        f"rating, add {listed}{more} to the option `missing`; if it is a rating, {_IF_RATINGS}."
    )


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

"""The one check that the ids of a further input are those of the ratings."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from blendrec.arrays import Mask
from blendrec.data.ids import Ids, simplified
from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log

SIDES = "user", "item"
POINT_ZERO = re.compile(r"[.,]0+$")
MOST_UNKNOWN = 0.98
FEW_NEW = 3, 20  # Half as many as the known ids count as a few, within these bounds.
FEWEST_RESPELLED = 3, 0.1  # As a count, and as a share of the unknown ids.


def check_spelling(source: object, side: str, strangers: Iterable[str], known: Ids) -> None:
    """Stop if ids that are unknown are known ones in another spelling, as 12.0 is 12.

    One 012 or ABC may be a new id by right, so those take several.
    """
    if not (strangers := list(dict.fromkeys(strangers))):
        return
    usual = known.by_simple_spelling
    spellings = zip(strangers, simplified(strangers), strict=True)
    respelled = [(own, usual[simple]) for own, simple in spellings if simple in usual]
    pointed = [own for own in respelled if sum(bool(POINT_ZERO.search(x)) for x in own) == 1]
    count, share = FEWEST_RESPELLED
    if pointed or len(respelled) >= max(count, share * len(strangers)):
        given, meant = (pointed or respelled)[0]
        raise BlendrecError(
            f"{source}: the ids do not match. It has the {side} {given!r} where the ratings "
            f"have {meant!r}. Spell the {side}s alike in both."
        )


def check_pairs(source: object, pairs: pd.DataFrame, known: Mapping[str, Ids]) -> pd.DataFrame:
    """Stop at respelled ids and swapped columns. Returns which users and items are unknown."""
    unknown = {side: ids.indices(pairs[side]) == ids.unknown for side, ids in known.items()}
    for side, rows in unknown.items():
        if rows.any():
            check_spelling(source, side, pairs[side][rows].unique(), known[side])
    if len(pairs) and min(rows.mean() for rows in unknown.values()) >= MOST_UNKNOWN:
        users_are_items = known["item"].indices(pairs["user"]) != known["item"].unknown
        items_are_users = known["user"].indices(pairs["item"]) != known["user"].unknown
        if np.mean(users_are_items & items_are_users) > 0.5:
            raise BlendrecError(
                f"{source}: the ids do not match. Its users are the ratings' items, and its items "
                "their users. Name its columns `user` and `item`, or swap them."
            )
    return pd.DataFrame(unknown, copy=False)


def check_listed(source: object, side: str, ids: np.ndarray, is_known: Mask, known: Ids) -> None:
    """`check_spelling` for a catalogue. If it lists both `AB1` and `ab1`, they are two things."""
    strangers, listed = ids[~is_known], set(simplified(ids[is_known]))
    has_no_twin = np.array([own not in listed for own in simplified(strangers)], bool)
    check_spelling(source, side, strangers[has_no_twin], known)


def check_table(source: object, side: str, ids: pd.Index, known: Ids) -> None:
    """A table of users or items may list any number of new ones, but not only those."""
    is_known = ids.isin(known.index)
    check_listed(source, side, ids.to_numpy(object), is_known, known)
    if not is_known.any():
        raise BlendrecError(
            f"{source}: none of its {side}s has a rating, so the ids do not match. It has "
            f"{ids[0]!r}, and the ratings have {known.index[0]!r}."
        )


def _shapes(ids: pd.Index) -> pd.Index:
    """The forms of ids: u12 and u345 have one, and 12 has another."""
    return ids.str.replace("[0-9]+", "0", regex=True).str.replace("[A-Za-z]+", "a", regex=True)


def ids_of(rated: pd.DataFrame) -> dict[str, Ids]:
    return {side: Ids.among(rated[side]) for side in SIDES}


def check_file(source: object, pairs: pd.DataFrame, known: Mapping[str, Ids]) -> None:
    """`check_pairs` for an input of a fit, which must also have something to do with the ratings.

    It may be full of new users, or of new items, if they are few or look like the known ones.
    """
    unknown = check_pairs(source, pairs, known)
    strange = [side for side in SIDES if unknown[side].mean() >= MOST_UNKNOWN]
    for side in strange:
        strangers = Ids.among(pairs[side][unknown[side].to_numpy()]).index
        few = len(strangers) <= np.clip(len(known[side]) / 2, *FEW_NEW)
        alike = _shapes(strangers).isin(_shapes(known[side].index)).mean() > 0.5
        if len(strange) == len(SIDES) or not (few or alike):
            raise BlendrecError(
                f"{source}: {unknown[side].mean():.0%} of its rows have {side}s with no rating, so "
                f"the ids do not match. It has {strangers[0]!r}, and the ratings have "
                f"{known[side].index[0]!r}. Check the spelling and the column order."
            )
    if count := unknown.any(axis="columns").sum():
        log.info("%s: %s pairs have a user or an item with no rating.", source, f"{count:,}")

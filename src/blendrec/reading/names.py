"""The usual names of columns."""

import re
import unicodedata
from collections.abc import Iterable

_USERS = "user customer reviewer member reader rater client visitor profile account person student"
_ITEMS = "item movie product book film song track game anime business joke article recipe show beer"


def _each(stems: str, *endings: str) -> str:
    return " ".join(stem + ending for stem in stems.split() for ending in endings)


# For each role, groups of names from the surest to the weakest.
_NAMES = {
    "user": [
        _each(_USERS, "id") + " uid sid custid iduser",
        _each(_USERS, "", "s", "no", "number"),
        _each(_USERS, "name") + " row",
    ],
    "item": [
        _each(_ITEMS, "id") + " iid pid mid iditem",
        _each(_ITEMS, "", "s", "no", "number", "code") + " isbn asin sku const",
        "imdbid isbn13 parentasin artist artistid col",
    ],
    "rating": [
        _each(f"{_ITEMS} user my your star", "rating") + " rating ratings",
        "score stars overall prediction rate vote grade myscore userscore reviewscore",
        "value",
    ],
    "timestamp": [
        "timestamp ts unixtime unixreviewtime epoch ratingtimestamp",
        "datetime ratedat ratedon daterated ratingdate reviewdate reviewtime",
        "date",
        "time createdat",
    ],
    "title": [_each(_ITEMS, "title") + " title", _each(_ITEMS, "name") + " name primarytitle"],
    "id": ["id sidpid"],
}
_MEANINGS = {
    name: (role, rank)
    for role, groups in _NAMES.items()
    for rank, group in enumerate(groups)
    for name in group.split()
}


def plain(name: str) -> str:
    """A name without case, punctuation or a bracketed unit: `Rating (1-5)` is `rating`."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=.)[(\[].*[)\]]|[\W_]", "", name)


def role_of(name: str) -> str | None:
    return _MEANINGS.get(plain(name), (None, 0))[0]


def roles_in(cells: Iterable[str]) -> set[str]:
    return {role for cell in cells if (role := role_of(cell))}


def best_named(role: str, names: dict[int, str]) -> list[int]:
    """The positions that have the surest name for `role`; more than one is a tie."""
    ranks = {at: _MEANINGS[plain(name)][1] for at, name in names.items() if role_of(name) == role}
    return [at for at, rank in ranks.items() if rank == min(ranks.values())]

"""The usual names of columns."""

import re
import unicodedata
from collections.abc import Iterable

_USERS = "user customer reviewer member reader rater client visitor profile account person student"
_ITEMS = "item movie product book film song track game anime business joke article recipe show beer"
_RECORDS = "row record order review rating transaction event session invoice"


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
        _each(_ITEMS, "", "s", "no", "number", "code") + " isbn asin sku const stockcode",
        "imdbid isbn13 parentasin artist artistid col",
    ],
    "rating": [
        _each(f"{_ITEMS} user my your star", "rating") + " rating ratings",
        "score stars overall prediction rate vote grade myscore userscore reviewscore "
        "overallrating reviewrating ratingvalue ratingscore reviewoverall",
        "value",
    ],
    "timestamp": [
        "timestamp ts unixtime unixreviewtime epoch ratingtimestamp",
        "datetime ratedat ratedon daterated ratingdate reviewdate reviewtime",
        "date",
        "time createdat",
    ],
    "title": [_each(_ITEMS, "title") + " title", _each(_ITEMS, "name") + " name primarytitle"],
    "id": ["id sidpid rowid"],
}
_WEIGHTS = (
    "weight quantity qty units count plays playcount listens listencount hours hoursplayed minutes "
    "playtime clicks views visits purchases frequency clicked label"
)
_TIME_WORDS = {"time", "timestamp", "ts", "date", "datetime", "at", "on", "when", "day"}
_OTHER_TIMES = {"birth", "release", "released", "published", "signup", "registered", "joined"}
_MEANINGS = {
    name: (role, rank)
    for role, groups in _NAMES.items()
    for rank, group in enumerate(groups)
    for name in group.split()
}


def untyped(name: str) -> str:
    """A name without the type that RecBole's files give it, as in `user_id:token`."""
    return re.sub(r":(token|float)(_seq)?$", "", name)


def plain(name: str) -> str:
    """A name without case, punctuation, unit or type: `Rating (1-5)` and `rating:float` are one."""
    name = unicodedata.normalize("NFKC", untyped(name)).casefold()
    return re.sub(r"(?<=.)[(\[].*[)\]]|[\W_]", "", name)


def words_of(name: str) -> set[str]:
    """`avgRating_2020` has avg, rating and 2020."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", untyped(name))}


def is_placeholder(name: str) -> bool:
    """Whether a name says nothing, as those that pandas, R and Spark make up: 2, V3, _c2."""
    return re.fullmatch(r"((v|x|c|col|column|unnamed)?\d+)?", plain(name)) is not None


def names_a_thing(name: str) -> bool:
    """Whether a column holds ids, as `placeID` does, and not those of the rows, as `order_id`."""
    ends_in_id = re.search(r"([\W_](?i:id)|[a-z](ID|Id))$", untyped(name)) is not None
    return ends_in_id and plain(name) not in _each(_RECORDS, "id").split()


def names_a_weight(name: str) -> bool:
    return plain(name) in _WEIGHTS.split()


def may_name_event_time(name: str) -> bool:
    """As `InvoiceDate` and `played_at` do, and neither `order_id` nor `release_date`."""
    is_timely = words_of(name) & _TIME_WORDS or plain(name).endswith(("date", "time", "timestamp"))
    return bool(is_timely) and not any(word in plain(name) for word in _OTHER_TIMES)


def role_of(name: str) -> str | None:
    return _MEANINGS.get(plain(name), (None, 0))[0]


def roles_in(cells: Iterable[str]) -> set[str]:
    return {role for cell in cells if (role := role_of(cell))}


def best_named(role: str, names: dict[int, str]) -> list[int]:
    """The positions that have the surest name for `role`; more than one is a tie."""
    ranks = {at: _MEANINGS[plain(name)][1] for at, name in names.items() if role_of(name) == role}
    return [at for at, rank in ranks.items() if rank == min(ranks.values())]

"""Deciding which column holds what."""

import re

from blendrec.errors import BlendrecError
from blendrec.reading.header import JOINED, TableTop
from blendrec.reading.names import best_named, is_placeholder, names_a_thing, role_of
from blendrec.reading.options import NO_COLUMN

WIDE_HINT = (
    "For a matrix with a column per item, set the option `layout` to wide, and list under "
    "`skip_columns` whatever holds neither its users nor ratings."
)
_TIME = r"\d{9,}(\.\d*)?|\d{1,4}[-/. ]\w+[-/. ]\d{1,4}.*|[A-Za-z]+ \d+,? \d{4}.*"


class UnplacedError(BlendrecError):
    """Neither names nor positions tell which column is which."""


def looks_like_times(cells: list[str]) -> bool:
    return 2 * sum(re.fullmatch(_TIME, cell) is not None for cell in cells) > len(cells)


def free_columns(top: TableTop) -> list[int]:
    """The usable columns, but for empty ones and the row numbers that pandas and R write."""
    free = [at for at in top.usable() if top.name(at) or any(top.sample(at))]
    index = top.header and re.fullmatch(r"(Unnamed: 0)?", top.name(0))
    return [at for at in free if at or not index]


def joined_column(top: TableTop) -> int | None:
    """The column of ids such as r44_c1 or 0_11, if the table has Kaggle's layout."""
    options, free = top.source.options, free_columns(top)
    roles = [role_of(top.name(at)) for at in free]
    named = {"user", "item"} & {*roles, *_remembered_names(top)}
    if options.user_column or options.item_column or named or not free:
        return None
    at = free[roles.index("id")] if "id" in roles else free[0]
    ids = top.sample(at)
    if 2 * sum(re.fullmatch(JOINED, cell) is not None for cell in ids) < len(ids):
        return None
    return at if len(free) <= 2 or "id" in roles or ids[0].startswith("r") else None


def _remembered_names(top: TableTop) -> dict[str, int]:
    """The columns that are named as in the model's ratings."""
    columns = {top.name(at).casefold(): at for at in top.usable()}
    names = {role: name.casefold() for role, name in top.conventions.names.items()}
    found = {role: columns[name] for role, name in names.items() if name in columns}
    if {"user", "item"} <= found.keys():
        return found
    # Users may have been read from a column called `item`. Alone, that name means what it says.
    return {
        role: at
        for role, at in found.items()
        if role_of(top.name(at)) not in {"user", "item", "rating"} - {role}
    }


def _remembered_positions(top: TableTop, roles: list[str]) -> dict[str, int]:
    """Unnamed columns lie where they did in the model's ratings, or else in the same order."""
    known, free = top.conventions.positions, free_columns(top)
    if top.header or not known.keys() >= set(roles):
        return {}
    if len(free) > len(roles) and all(known[role] in free for role in roles):
        return {role: known[role] for role in roles}
    return dict(zip(sorted(roles, key=known.__getitem__), free, strict=False))


def named_columns(top: TableTop, roles: list[str]) -> dict[str, int]:
    """The columns that the options, the conventions or the header give to these roles."""
    found: dict[str, int] = {}
    asked = {role: top.source.options.column(role) for role in roles}
    for role, wanted in asked.items():
        if wanted not in (None, NO_COLUMN):
            at = top.position(f"{role}_column", str(wanted))
            if at in found.values():
                raise top.error(f"the option `{role}_column` names a column that is taken.")
            found[role] = at
    for role, at in _remembered_names(top).items():
        if role in roles and asked[role] is None and at not in found.values():
            found[role] = at
    usable = top.usable()
    for role in [role for role in roles if asked[role] is None and role not in found]:
        best = best_named(role, {at: top.name(at) for at in usable if at not in found.values()})
        if len(best) > 1:
            names = " and ".join(repr(top.name(at)) for at in best)
            raise top.error(f"{names} may each be the {role}.", f"Set the option `{role}_column`.")
        if best:
            found[role] = best[0]
    return found


def lacks_ratings(top: TableTop, found: dict[str, int], ids: list[str]) -> bool:
    """Whether no column is the rating. One that has a name is so only by that name or an option."""
    if "rating" in found:
        return False
    free = [at for at in free_columns(top) if at not in found.values()]
    if free and looks_like_times(top.sample(free[-1])):
        free.pop()
    taken_by_ids = len(set(ids) - found.keys())
    return len(free) <= taken_by_ids or not is_placeholder(top.name(free[-1]))


def fill_columns(
    top: TableTop, found: dict[str, int], roles: list[str], spare: bool
) -> dict[str, int]:
    """Give the roles that no name settled to the remaining columns, in order.

    Unless `spare` columns are allowed, nothing but a time may be left over.
    """
    options = top.source.options
    lacking = [role for role in roles if role not in found]
    if not lacking:
        return found
    if lacking == roles and len(remembered := _remembered_positions(top, roles)) == len(roles):
        return found | remembered
    found = dict(found)
    further = [top.position("feature_columns", name) for name in options.feature_columns]
    free = [at for at in free_columns(top) if at not in (*found.values(), *further)]
    if "item" in lacking and (titles := [at for at in free if role_of(top.name(at)) == "title"]):
        ids = [at for at in free if role_of(top.name(at)) == "id"]
        if "user" not in lacking and "title" not in roles and len(titles) == 1 and not ids:
            return fill_columns(top, {**found, "item": titles[0]}, roles, spare)
    free = [at for at in free if role_of(top.name(at)) in (None, "id", "title")]
    if len(free) > len(lacking) and not spare and looks_like_times(top.sample(free[-1])):
        last = free.pop()
        if options.timestamp_column is None:
            found.setdefault("timestamp", last)
    if len(free) > len(lacking) and "user" in lacking:
        free = [at for at in free if role_of(top.name(at)) != "id"]
    things = [at for at in free if names_a_thing(top.name(at))]
    if lacking == ["item"] and len(things) == 1:
        free = things
    found.update(zip(lacking, free, strict=False))
    certain = len(free) == len(lacking) or (
        len(free) > len(lacking) and not top.header and (spare or options.layout == "long")
    )
    if not certain or ("rating" in lacking and looks_like_times(top.sample(found["rating"]))):
        fix = "Set the option " + " and ".join(f"`{role}_column`" for role in lacking) + "."
        if top.width == 1:
            fix = "Set the option `separator`."
        elif "rating" in lacking and len(free) > len(lacking):
            fix += f" {WIDE_HINT}"
        problem = f"cannot tell which column is the {' and the '.join(lacking)}."
        raise UnplacedError(top.error(problem, fix))
    top.source.how["by position"] = ", ".join(lacking)
    return found

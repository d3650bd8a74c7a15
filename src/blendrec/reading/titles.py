"""Which columns of a table of users or items hold the ids and the titles."""

from blendrec.reading.columns import free_columns, looks_like_times, named_columns
from blendrec.reading.header import NO_VALUE, TableTop
from blendrec.reading.names import names_a_thing, role_of


def _is_like_titles(cells: list[str], named: bool) -> bool:
    """Words that are no dates. Under a name that is no title's, they are also no categories."""
    cells = [cell for cell in cells if cell.lower() not in NO_VALUE]
    if not any(map(str.isalpha, "".join(cells))) or looks_like_times(cells):
        return False
    lists = sum("|" in cell for cell in cells)
    return not named or 2 * len(set(cells)) > len(cells) > 5 * lists


def _unnamed_id(top: TableTop, side: str, taken: list[int]) -> int:
    """The one column that is named as an id, or else the first, unless that would be a guess."""
    if top.width == 1:
        raise top.error("there is one column.", "Set the option `separator`.")
    free = [at for at in free_columns(top) if at not in taken]
    free = [at for at in free if role_of(top.name(at)) is None]
    things = [at for at in free if names_a_thing(top.name(at))]
    if len(things) == 1:
        return things[0]
    if not free or (top.header and len(free) + len(taken) > 2):
        raise top.error(
            f"cannot tell which column is the {side}.", f"Set the option `{side}_column`."
        )
    return free[0]


def _named_keys(top: TableTop, side: str) -> dict[str, int]:
    found = named_columns(top, ["item", "title"] if side == "item" else [side])
    others = {role_of(top.name(at)): at for at in top.usable() if at not in found.values()}
    if side == "item" and "title" not in found:
        is_word = "item" in found and not names_a_thing(top.name(found["item"]))
        if is_word and "id" in others and not top.source.options.item_column:
            found["title"] = found.pop("item")  # As in `id,movie`.
        elif "item" in others and not names_a_thing(top.name(others["item"])):
            found["title"] = others["item"]  # As in `movieId,movie`.
    return {side: others["id"]} | found if "id" in others else found


def key_columns(top: TableTop, side: str) -> tuple[int, int | None]:
    """The positions of the ids and, if items have one, of the title."""
    found = _named_keys(top, side)
    if side not in found:
        found[side] = _unnamed_id(top, side, list(found.values()))
    rest = [at for at in free_columns(top) if at not in found.values()]
    if side == "item" and "title" not in found and (len(rest) == 1 or not top.header):
        titles = (at for at in rest if _is_like_titles(top.sample(at), bool(top.header)))
        return found[side], next(titles, None)
    return found[side], found.get("title")

"""Reading the titles of items."""

import pandas as pd

from blendrec.reading.columns import fill_columns, free_columns, looks_like_times, named_columns
from blendrec.reading.header import NO_VALUE, TableTop, find_top
from blendrec.reading.names import role_of
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.reading.table import Table


def _first_words(top: TableTop, taken: int | None) -> dict[str, int]:
    """The title among unnamed columns: the first after the ids that holds no years or dates."""
    free = free_columns(top)
    for at in free[1:] if taken is None else [at for at in free if at != taken]:
        cells = [cell for cell in top.sample(at) if cell.lower() not in NO_VALUE]
        if any(map(str.isalpha, "".join(cells))) and not looks_like_times(cells):
            return {"title": at}
    return {}


def read_titles(source: Input, options: FileOptions = DEFAULTS) -> pd.DataFrame:
    """`item` and `title` as text, for the items that have a title. An item's last title wins."""
    top = find_top(open_source(source, options, "titles"), judged=2)
    found = named_columns(top, ["item", "title"])
    others = {role_of(top.name(at)): at for at in top.usable() if at not in found.values()}
    if "id" in others and "item" in found and "title" not in found and not options.item_column:
        found["title"] = found.pop("item")  # As in `id,movie`.
    for role, stand_in in (("item", "id"), ("title", "item")):
        if stand_in in others:
            found.setdefault(role, others[stand_in])
    if not top.header and "title" not in found:
        found |= _first_words(top, taken=found.get("item"))
    found = fill_columns(top, found, ["item", "title"], spare=True)
    table = Table(top, list(found.values()))
    items, titles = table.ids(found["item"], "item"), table.coded(found["title"])
    rows = table.live & ~titles.matching("^$")
    if not rows.any():
        raise top.error("no row has a title.", "Set the option `title_column`.")
    frame = pd.DataFrame({"item": items.categorical(rows), "title": titles.categorical(rows)})
    return frame.astype(str).drop_duplicates("item", keep="last", ignore_index=True)

"""Reading a list of items: an id on each line, or a table with a column of them."""

import pandas as pd

from blendrec.reading.columns import free_columns, named_columns
from blendrec.reading.conventions import Conventions
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS
from blendrec.reading.source import Source
from blendrec.reading.table import Table


def _column(top: TableTop, known: pd.Index) -> int:
    """By its name, or else the only one that holds known ids."""
    if "item" in (named := named_columns(top, ["item"])):
        return named["item"]
    free = free_columns(top)
    holding = [at for at in free if len(free) == 1 or known.isin(top.sample(at)).any()]
    if len(holding) != 1:
        raise top.error(
            "cannot tell which column is the item.", "Name it `item`, or give one id on each line."
        )
    return holding[0]


def _top(opened: Source, conventions: Conventions) -> TableTop:
    """A lone column's header or title passes for an id that the model lacks."""
    if not opened.typed and all(len(row.cells) == 1 for row in opened.head):
        return TableTop(opened, None, opened.head, conventions)
    return find_top(opened, conventions=conventions)


def read_item_list(source: Input, conventions: Conventions, known: pd.Index) -> pd.Series:
    """A file or table with no rows is an empty list. `known` has the model's items."""
    opened = open_source(source, conventions.complete(DEFAULTS), "items")
    is_bare = len(opened.head) == 1 and not known.isin(opened.head[0].cells).any()
    if not opened.head or (is_bare and (opened.typed or len(opened.head[0].cells) > 1)):
        return pd.Series([], dtype="str")
    top = _top(opened, conventions)
    column = _column(top, known)
    table = Table(top, [column], ragged=True)
    return pd.Series(table.ids(column, "item").categorical(table.live)).astype("str")

"""Reading another program's predictions of pairs."""

import re

import numpy as np
import pandas as pd

from blendrec.reading.columns import free_columns
from blendrec.reading.conventions import Conventions
from blendrec.reading.header import TableTop, find_top
from blendrec.reading.names import plain, role_of
from blendrec.reading.numbers import ratings_column
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import FileOptions
from blendrec.reading.pairs import pair_columns
from blendrec.reading.table import Table

PREDICTION = r"y?pred(s|ict(ed|ions?))?(rating|value)?|yhat|est(imate)?"


def prediction_column(top: TableTop, keys: list[int]) -> int:
    """By an option, or by its name, or the only one left. True ratings beside it are not read."""
    if (asked := top.source.options.rating_column) is not None:
        return top.position("rating_column", asked)
    free = [at for at in free_columns(top) if at not in keys]
    free = [at for at in free if role_of(top.name(at)) not in ("timestamp", "id")]
    named = [at for at in free if re.fullmatch(PREDICTION, plain(top.name(at)))]
    if len(named or free) != 1:
        raise top.error(
            "cannot tell which column is the prediction.",
            "Name it `prediction`, or set the option `rating_column`.",
        )
    return (named or free)[0]


def read_predictions(source: Input, options: FileOptions, conventions: Conventions) -> pd.DataFrame:
    """`user`, `item` and `prediction`. What marks a missing rating means nothing here."""
    options = Conventions(keep_spaces=conventions.keep_spaces).complete(options)
    top = find_top(open_source(source, options, "pairs"), conventions=conventions)
    found = pair_columns(top)
    at = prediction_column(top, list(found.values()))
    table = Table(top, [*found.values(), at])
    users, items = table.pairs(found)
    values = ratings_column(table, at, blanks=())
    rows = table.live & ~np.isnan(values)
    columns = {"user": users.categorical(rows), "item": items.categorical(rows)}
    return pd.DataFrame(columns | {"prediction": values[rows]})

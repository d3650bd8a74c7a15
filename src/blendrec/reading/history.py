"""Reading the ratings of one new user."""

import pandas as pd

from blendrec.reading.columns import free_columns, looks_like_times
from blendrec.reading.header import find_top
from blendrec.reading.long import read_long
from blendrec.reading.names import roles_in
from blendrec.reading.opening import Input, open_source
from blendrec.reading.options import DEFAULTS, FileOptions
from blendrec.reading.ratings import resolve
from blendrec.reading.wide import read_wide


def read_history(source: Input, options: FileOptions = DEFAULTS) -> pd.DataFrame:
    """`item` as text and `rating`, from those two columns or from one user's ratings table."""
    top = find_top(open_source(source, options, "ratings"))
    columns = free_columns(top)
    width = len(columns) - (len(columns) > 2 and looks_like_times(top.sample(columns[-1])))
    user_needed = width > 2 and not roles_in(map(top.name, columns))
    entries = read_wide(top) if options.layout == "wide" else read_long(top, user_needed)
    ratings = resolve(top, entries).ratings
    users = ratings["user"].cat.categories
    if len(users) > 1:
        raise top.source.error(
            f"it has ratings by {len(users):,} users, such as {users[0]!r} and {users[1]!r}. Keep "
            "only one user's rows."
        )
    return ratings[["item", "rating"]].astype({"item": str})

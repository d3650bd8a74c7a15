"""An update from start to end: reading it, and letting its rows wait or fitting again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from blendrec import parallel
from blendrec.data.attributes import Attributes
from blendrec.data.matching import check_listed, check_pairs, check_spelling
from blendrec.errors import BlendrecError
from blendrec.reading.attributes import read_attributes
from blendrec.reading.joining import joined, kinds_in, last_titles, overlaid
from blendrec.reading.opening import Input
from blendrec.reading.options import FileOptions, TableOptions
from blendrec.reading.updates import read_update
from blendrec.runtime.progress import log
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.parts import Material, Parts
from blendrec.serving.refit import all_rows, refitted
from blendrec.serving.rows.training import Training

MOST_WAITING_USERS = 100  # Of one update. With more, it is a batch.


def _training(parts: Parts) -> Training:
    if parts.catalogue.folded_in:
        raise BlendrecError("This recommender was folded in for one user. Update the whole model.")
    if parts.training is None:
        raise BlendrecError(
            "This model was saved by blendrec 0.1.0, so it lacks the ratings and settings that an "
            "update needs. Fit it once more with this release. Until then it serves as before."
        )
    return parts.training


def _has_new_items(catalogue: Catalogue, columns: Mapping[str, Any]) -> bool:
    """Stops at ids that only look new."""
    users, items = (columns[side].categories.tolist() for side in ("user", "item"))
    if has_new_items := any(own not in catalogue.items.places for own in items):
        known = {"user": catalogue.users, "item": catalogue.items}
        check_pairs("The update", pd.DataFrame({side: columns[side] for side in known}), known)
    else:
        strangers = (own for own in users if own not in catalogue.users.places)
        check_spelling("The update", "user", strangers, catalogue.users)
    return has_new_items


def _tables(
    parts: Parts, training: Training, sources: Mapping[str, Input]
) -> tuple[dict[str, Attributes], pd.DataFrame | None]:
    """The model's tables and titles, with these laid over them."""
    tables, titles = dict(training.tables), parts.catalogue.title_table()
    for side, source in sources.items():
        options, old = TableOptions(**training.recipe.tables[side]), tables.get(side)
        file = read_attributes(source, side, options, kinds_in(old) if old else None)
        log.info("%s", file.account())
        new, known = joined([file]), getattr(parts.catalogue, f"{side}s")
        check_listed(file.name, side, new.ids.strings, new.ids.index.isin(known.index), known)
        tables[side] = overlaid(old, new) if old else new
        if side == "item":
            titles = last_titles([file.titles] if titles is None else [titles, file.titles])
    return tables, titles


def _refit[P: Parts](parts: P, columns: dict[str, Any] | None, sources: Mapping[str, Input]) -> P:
    """Only if anything is new to the members."""
    training = _training(parts)
    tables, titles = _tables(parts, training, sources)
    table, count = all_rows(training, parts.waiting, columns)
    if not (count or sources or parts.waiting.count):
        return parts
    read = Material(*training.as_fitted(table), tables, titles, parts.catalogue.conventions)
    with parallel.threads():
        return refitted(parts, read, count)


def updated[P: Parts](
    parts: P,
    source: Input | None,
    tables: Mapping[str, Input],
    refit: bool | None,
    options: FileOptions,
) -> P:
    """`tables` are by side."""
    training, catalogue = _training(parts), parts.catalogue
    if tables and refit is False:
        raise BlendrecError("A table of items or users needs a refit, so `refit` cannot be false.")
    columns, is_batch = None, bool(tables)
    if source is not None and not (isinstance(source, pd.DataFrame) and source.index.empty):
        read = read_update(source, options, catalogue.conventions, training.are_events)
        columns, has_new_items = training.alike(read), _has_new_items(catalogue, read)
        user_count = len(columns["user"].categories)
        is_batch |= user_count > (1 if has_new_items else MOST_WAITING_USERS)
    if is_batch if refit is None else refit:
        return _refit(parts, columns, tables)
    if columns is None:
        return parts
    return replace(parts, waiting=parts.waiting.with_rows(training, columns))

"""From what a caller says of one new user to checked indices."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from blendrec.data.matching import check_spelling
from blendrec.errors import BlendrecError
from blendrec.ratings import Pairs, Ratings
from blendrec.reading.options import FileOptions
from blendrec.runtime.progress import log
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.parts import Parts
from blendrec.serving.requests import Id, Table, one_or_many
lazy from blendrec.reading.history import read_event_history, read_history

type History = Table | pd.Series | Mapping[Any, float] | Iterable[Id]


def _indexed(catalogue: Catalogue, table: pd.DataFrame) -> Ratings:
    """The rows with known items. Any without a rating have the value NaN."""
    known, ids = catalogue.items, table["item"].to_numpy(object)
    items = known.find(ids)
    usable = items != known.unknown
    if not usable.any():
        what = "rated items" if "rating" in table else "items"
        raise BlendrecError(
            f"None of the {what} is known: they look like {ids[0]!r}, and the model's look like "
            f"{known.index[0]!r}."
        )
    check_spelling("The rows to fold in", "item", ids[~usable], known)
    values = table["rating"].to_numpy() if "rating" in table else np.full(len(ids), np.nan)
    times = table["timestamp"].to_numpy(np.float64) if "timestamp" in table else None
    weights = table["weight"].to_numpy(np.float32) if "weight" in table else None
    pairs = Pairs(np.zeros_like(items), items, times=times, weights=weights)
    return pairs.rated(values.astype(np.float32), 1, known.slots).take(usable)


def _ratings(parts: Parts, given: Table | pd.Series | Mapping, options: FileOptions) -> Ratings:
    if isinstance(given, Mapping | pd.Series):
        values = [value for _, value in given.items()]
        given = pd.DataFrame({"item": one_or_many(given.keys()), "rating": values})
    table = read_history(given, options, parts.catalogue.conventions)
    rows, (_, n_items) = _indexed(parts.catalogue, table), parts.ensemble.sizes
    is_rated, is_comparable = ~np.isnan(rows.values), rows.items < n_items - 1
    if not (is_rated & is_comparable).any():
        raise BlendrecError("None of the rated items has a rating in the model to compare with.")
    if count := len(table) - len(rows) + np.count_nonzero(is_rated & ~is_comparable):
        log.warning("Left out %d rated items that the model does not know from ratings.", count)
    return rows


def _events(catalogue: Catalogue, given: History, options: FileOptions) -> Ratings:
    if isinstance(given, Mapping):
        given = pd.DataFrame({"item": one_or_many(given), "weight": list(given.values())})
    elif not isinstance(given, pd.DataFrame | str | os.PathLike):
        given = pd.DataFrame({"item": one_or_many(given)})
    table = read_event_history(given, options, catalogue.conventions)
    rows = _indexed(catalogue, table)
    if count := len(table) - len(rows):
        log.warning("Left out %d events with items that the model does not know.", count)
    return rows


def read_new_user(parts: Parts, given: History, options: FileOptions, in_order: bool) -> Ratings:
    """Their known items. Those of a session get times that follow the model's latest."""
    if parts.blend and isinstance(given, pd.DataFrame | pd.Series | Mapping | str | os.PathLike):
        rows = _ratings(parts, given, options)
    else:
        rows = _events(parts.catalogue, given, options)
    if not in_order:
        return rows
    latest = (parts.training and parts.training.latest) or 0.0
    return replace(rows, times=latest + np.arange(len(rows)))

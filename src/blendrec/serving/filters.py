"""From a request's `only`, `exclude`, `where` and `cap` to the items that a list may hold."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from blendrec.arrays import Mask
from blendrec.blend.lists.caps import Caps
from blendrec.data.matching import check_listed
from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.labels import Labels
from blendrec.serving.requests import Id, Table, check_count, item_ids

type Items = Id | Iterable[Id] | Table


def _named(catalogue: Catalogue, given: Items, argument: str) -> Mask:
    """A shop has items that the model lacks, so those are passed over. Misspelt ones are not."""
    items, ids = catalogue.items, item_ids(catalogue, given)
    indices, is_named = items.find(ids), np.zeros(items.slots, bool)
    is_named[indices] = True
    if is_named[items.unknown]:
        check_listed(f"`{argument}`", "item", ids, indices != items.unknown, items)
        is_named[items.unknown] = False
        if argument == "only" and not is_named.any():
            raise BlendrecError(
                f"The model knows no item of `only`: they look like {ids[0]!r}, and its own "
                f"look like {items.index[0]!r}."
            )
    return is_named


def _by_column(catalogue: Catalogue, given: Mapping[str, Any], argument: str) -> list[tuple]:
    """Each column's name, its labels and what is asked of it. Letter case does not matter."""
    if not isinstance(given, Mapping):
        raise BlendrecError(f"`{argument}` is a dict by the items' columns, and not {given!r}.")
    folded = {name.casefold(): labels for name, labels in catalogue.labels.items()}
    found = []
    for name, asked in given.items():
        labels: Labels | None = catalogue.labels.get(name) or folded.get(str(name).casefold())
        if labels is None:
            known = ", ".join(map(repr, catalogue.labels))
            known = f"It has {known}." if known else "Fit it with a table of items."
            raise BlendrecError(f"`{argument}`: the model has no item column {name!r}. {known}")
        found.append((name, labels, asked))
    return found


def passing_items(
    catalogue: Catalogue, only: Items | None, exclude: Items | None, where: Mapping[str, Any] | None
) -> Mask | None:
    """Those that pass every filter, or None if there is no filter."""
    tests = []
    if only is not None:
        tests.append(_named(catalogue, only, "only"))
    if exclude is not None:
        tests.append(~_named(catalogue, exclude, "exclude"))
    for name, labels, wanted in _by_column(catalogue, where or {}, "where"):
        tests.append(labels.matching(name, wanted))
    return np.logical_and.reduce(tests) if tests else None


def caps_of(catalogue: Catalogue, cap: Mapping[str, int] | None) -> Caps | None:
    by_label, limits = [], []
    for name, labels, limit in _by_column(catalogue, cap or {}, "cap"):
        check_count(f"The cap of {name!r}", limit)
        by_label.append(labels.of_items.transposed())
        limits.append(np.full(labels.of_items.width, min(limit, len(labels.of_items))))
    return Caps(Rows.stacked(by_label).transposed(), np.concatenate(limits)) if limits else None

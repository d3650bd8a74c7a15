"""The kinds of pair that a model is asked about, by which side has no training rating."""

from collections.abc import Mapping
from enum import IntFlag

import numpy as np

from blendrec.arrays import Floats, Ints


class Kind(IntFlag):
    KNOWN = 0
    NEW_USER = 1
    NEW_ITEM = 2
    NEW_BOTH = 3


KINDS = {
    Kind.KNOWN: "known",
    Kind.NEW_USER: "new_user",
    Kind.NEW_ITEM: "new_item",
    Kind.NEW_BOTH: "new_both",
}
NEW_KINDS = Kind.NEW_USER, Kind.NEW_ITEM, Kind.NEW_BOTH


def kinds_of(columns: Mapping[str, Floats]) -> Ints:
    """The kind of each row of a model's predictions."""
    new_user = np.where(columns["support_user"] == 0, Kind.NEW_USER, Kind.KNOWN)
    new_item = np.where(columns["support_item"] == 0, Kind.NEW_ITEM, Kind.KNOWN)
    return (new_user | new_item).astype(np.int8)

"""What users' tables say of their users or items, before it is encoded."""

from dataclasses import dataclass, field

from blendrec.arrays import Floats, Ints
from blendrec.data.ids import Ids, Texts


@dataclass(frozen=True)
class Attribute:
    """One column's cells that are not empty. An id may have several."""

    kind: str  # number, date, embedding, flag, category, list or text
    owners: Ints  # Each cell's id, as an index.
    numbers: Floats | None  # For the first four kinds. An embedding has a row per cell.
    texts: Texts | None  # For the others. A list's entries have bars between them.
    asked_for: bool  # An option names it, so it is kept even if it summarises the ratings.


@dataclass(frozen=True)
class Attributes:
    ids: Ids
    columns: dict[str, Attribute] = field(default_factory=dict)
    for_filters: dict[str, Attribute] = field(default_factory=dict)  # No fit reads these.

"""The keys of a saved model, as schema.yaml states them."""

from functools import cache
from pathlib import Path

import yaml

from blendrec.storage.store import field_keys

RECORDS: dict[str, dict[str, str]] = yaml.safe_load(
    Path(__file__).with_suffix(".yaml").read_bytes()
)


@cache
def schema_keys(kind: type) -> dict[str, str]:
    """The field under each key. A class that is not listed, as of a user's family, has its own."""
    record = RECORDS.get(f"{kind.__module__}.{kind.__name__}".removeprefix("blendrec."))
    if record is None:
        return field_keys(kind)
    keys = {key: stated.partition(" in ")[2] or key for key, stated in record.items()}
    if unstated := field_keys(kind).keys() ^ keys.values():
        raise TypeError(f"schema.yaml and {kind.__name__} differ in {sorted(unstated)}.")
    return keys

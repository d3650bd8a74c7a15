"""From the entries under `models` and `rankers` to checked settings, with grids expanded."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES, OUTSIDE
from blendrec.models.outside import OutsideParams
from blendrec.rankers import RANKERS
from blendrec.settings import suggestion, validate
from blendrec.tuning.space import Space

MODEL_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
MOST_MODELS = 10_000
SECTIONS = {
    "models": (FAMILIES, ["blend"]),
    "rankers": (RANKERS, ["blend", "chance", "rating", "popularity"]),
}
"""Each one's families, and the names that its tables keep for other rows."""


class Spec(NamedTuple):
    """A model or a ranker."""

    family: str
    params: Any  # The family's `Params`.
    grid: str | None = None  # The entry whose grid made it.
    search: Space | None = None


def _variants(key: str, grid: Any, room: int) -> dict[str, dict[str, Any]]:
    """Names and settings from a product of lists, or from a list of such products."""
    name, variants = key.partition(".")[2], dict[str, dict[str, Any]]()
    for product in grid if grid and isinstance(grid, list) else [grid]:
        lists = isinstance(product, dict) and all(isinstance(x, list) for x in product.values())
        if not lists or not product or not all(product.values()):
            raise BlendrecError(f"Config key `{key}.grid`: give each setting a list.")
        count = len(variants) + math.prod(map(len, product.values()))
        if count > room:
            raise BlendrecError(
                f"Config key `{key}.grid`: it makes {count:,} models or more, and a config "
                f"can have {MOST_MODELS:,} in all. Give fewer values."
            )
        keys = sorted(product, key=str)
        for values in itertools.product(*(product[own] for own in keys)):
            words = ("+".join(map(str, x)) or "none" if isinstance(x, list) else x for x in values)
            label = "_".join([name, *(str(word).lower() for word in words)])
            if label in variants:
                raise BlendrecError(f"Config key `{key}.grid`: two models are `{label}`.")
            variants[label] = dict(zip(keys, values, strict=True))
    return variants


def _params_class(section: str, family: str, key: str) -> Any:
    families = SECTIONS[section][0]
    if (section, family) == ("models", OUTSIDE):
        return OutsideParams
    if family not in families:
        problem = f"`{family}` is not a family." if family else "it is missing."
        raise BlendrecError(f"Config key `{key}.family`: {problem}{suggestion(family, families)}")
    return families[family].load().Params


def specs_of(section: str, entries: Mapping[str, dict[str, Any] | None]) -> dict[str, Spec]:
    """The `models` or the `rankers`."""
    reserved, specs = SECTIONS[section][1], dict[str, Spec]()
    for entry, given in sorted((name, dict(x)) for name, x in entries.items() if x is not None):
        key, grid, ranges = f"{section}.{entry}", given.pop("grid", None), given.pop("search", None)
        if sum([grid is not None, ranges is not None, given.get("family") == OUTSIDE]) > 1:
            raise BlendrecError(
                f"Config key `{key}`: give only one of `grid`, `search` and `family: {OUTSIDE}`."
            )
        variants = {entry: {}} if grid is None else _variants(key, grid, MOST_MODELS - len(specs))
        for name, varied in variants.items():
            if not re.fullmatch(MODEL_NAME, name) or name in reserved or name in specs:
                raise BlendrecError(
                    f"Config key `{section}.{name}`: a {section[:-1]} needs a name of its own, "
                    f"other than `{'`, `'.join(reserved)}`, made of letters, digits and _.+-"
                )
            settings = given | varied
            family = str(settings.pop("family", None) or "")
            kind = _params_class(section, family, key)
            params = validate(kind, settings, key)
            search = None if ranges is None else Space.of(kind, settings, ranges, f"{key}.search")
            specs[name] = Spec(family, params, None if grid is None else entry, search)
    return specs


def chosen_among(names: list[str], specs: Mapping[str, Spec], key: str, noun: str) -> list[str]:
    """Sorted and without repeats. A grid's name stands for all that it made."""
    chosen = set()
    for name in names:
        found = {own for own, spec in specs.items() if name in (own, spec.grid)}
        if not found:
            hint = suggestion(name, specs)
            raise BlendrecError(f"Config key `{key}`: there is no {noun} `{name}`.{hint}")
        chosen |= found
    return sorted(chosen)

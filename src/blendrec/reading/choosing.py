"""Choosing among the members of a zip, or the sheets of a workbook."""

from pathlib import PurePosixPath

from blendrec.errors import BlendrecError
from blendrec.reading.names import plain

# What a zip member or a sheet is called, surest first, by what it holds.
USUAL_NAMES = {
    "ratings": ["ratings", "rating", "udata", "datatrain", "trainratings", "bxbookratings"],
    "pairs": ["samplesubmission", "queries", "pairs", "interactions", "test"],
    "users": ["users", "uuser", "customers", "bxusers"],
    "items": ["movies", "items", "titles", "books", "products", "uitem", "bxbooks"],
}


def choose(name: str, parts: list[str], option: str, wanted: str | None, holds: str) -> str:
    paths = {part: PurePosixPath(part) for part in parts}
    if wanted is not None:
        groups = [[part for part in parts if wanted in (part, paths[part].name)]]
    else:
        stems = {part: (plain(path.stem), plain(path.name)) for part, path in paths.items()}
        groups = [[part for part in parts if usual in stems[part]] for usual in USUAL_NAMES[holds]]
        groups.append(parts)
    found = next(filter(None, groups), [])
    if len(found) == 1:
        return found[0]
    if not parts:
        raise BlendrecError(f"{name}: the file is empty.")
    several = f"several {option}s may hold {holds}"
    problem = f"no single {option} is {wanted!r}" if wanted else several
    raise BlendrecError(f"{name}: {problem}. Set the option `{option}` to one of {parts[:20]}.")

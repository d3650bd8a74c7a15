"""The base of every typed group of settings, and errors that name the key."""

import hashlib
import json
from collections.abc import Mapping
from difflib import get_close_matches
from functools import reduce
from typing import Any, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from blendrec.errors import BlendrecError


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def digest(self) -> str:
        """A short name that equal settings share, whatever their key order or spelling."""
        text = json.dumps(self.model_dump(mode="json"), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:10]


class FamilySettings(Settings):
    """Keys may be spelled with -isation or -ization."""

    @model_validator(mode="before")
    @classmethod
    def _either_spelling(cls, given: dict[Any, Any]) -> dict[Any, Any]:
        spellings = {key.replace("isation", "ization"): key for key in cls.model_fields}
        return {spellings.get(key, key): value for key, value in given.items()}


def merged(base: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge and everything else is replaced, as Snakemake does with config files."""
    result = dict(base)
    for key, value in override.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def nested(values: Mapping[str, Any], separator: str = ".") -> dict[str, Any]:
    """`pattern.ridge` is the key `ridge` under `pattern`."""
    found: dict[str, Any] = {}
    for key, value in values.items():
        branch = reduce(lambda inner, name: {name: inner}, reversed(key.split(separator)), value)
        found = merged(found, branch)
    return found


def suggestion(word: str, choices: Any) -> str:
    close = get_close_matches(word, list(choices), n=1)
    return f" Did you mean `{close[0]}`?" if close else f" Choose from: {', '.join(choices)}."


def _explain(kind: type[Settings], error: Mapping[str, Any], where: str) -> tuple[str, str]:
    keys = [where] if where else []
    owner: Any = kind
    for key in error["loc"]:
        fields = getattr(owner, "model_fields", {})
        if error["type"] == "extra_forbidden" and key not in fields:
            return ".".join([*keys, str(key)]), "unknown key." + suggestion(str(key), fields)
        if get_origin(owner) is dict:
            keys.append(str(key))
        if key not in fields:  # Pydantic goes on with the branch of a union, or a list's index.
            break
        keys.append(key)
        owner = fields[key].annotation
    given = "" if isinstance(error["input"], dict) else f" (got {error['input']!r})"
    return ".".join(keys), f"{error['msg'].removeprefix('Value error, ')}{given}."


def validate[S: Settings](kind: type[S], given: Any, where: str = "") -> S:
    try:
        return kind.model_validate(given)
    except ValidationError as failure:
        problems: dict[str, list[str]] = {}  # Each branch of a union has its own complaint.
        for key, problem in (_explain(kind, error, where) for error in failure.errors()):
            problems.setdefault(key, []).append(problem)
        lines = (f"Config key `{key}`: {' Or: '.join(own)}" for key, own in problems.items())
        raise BlendrecError("\n".join(lines)) from None

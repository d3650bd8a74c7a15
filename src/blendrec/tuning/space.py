"""What a search may try, and how much."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from blendrec.arrays import Floats
from blendrec.errors import BlendrecError
from blendrec.settings import Settings, merged, nested, validate

WIDE = 10  # A range whose top is this many times its bottom is searched by its logarithm.


class Budget(Settings):
    trials: int = Field(30, ge=1, le=10_000, description="For each search.")
    minutes: float | None = Field(None, gt=0, description="After these, a search starts no trial.")


class TuneSettings(Budget):
    seed: int = Field(0, ge=0, lt=2**31)

    def budget(self) -> Budget:
        return Budget(trials=self.trials, minutes=self.minutes)


class Range(Settings):
    low: float
    high: float
    log: bool | None = None
    whole: bool | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError("`low` must be below `high`")
        if self.log and self.low <= 0:
            raise ValueError("with `log`, `low` must be above 0")
        return self

    def _even(self, values: ArrayLike) -> Floats:
        return np.log(values) if self.log else np.asarray(values, float)

    def share(self, values: ArrayLike) -> Floats:
        """How far along the range they are, from 0 to 1."""
        low, high = self._even([self.low, self.high])
        return (self._even(values) - low) / (high - low)

    def value(self, shares: Floats) -> Floats:
        low, high = self._even([self.low, self.high])
        even = low + shares * (high - low)
        return np.exp(even) if self.log else even


def _without(settings: Mapping[str, Any], varied: Mapping[str, Any]) -> dict[str, Any]:
    """`varied` is nested as they are, and ends in None."""
    kept: dict[str, Any] = {}
    for key, value in settings.items():
        inner = varied.get(key, {})
        if inner is not None:
            rest = _without(value, inner) if inner else value
            kept |= {key: rest} if rest or not inner else {}
    return kept


class Space(Settings):
    """`fixed` lacks what is searched, so that pasting the result does not start a new search."""

    fixed: dict[str, Any]
    ranges: dict[str, Range]
    choices: dict[str, list[Any]]

    @classmethod
    def of(cls, kind: type[Settings], settings: dict[str, Any], given: Any, key: str) -> Self:
        """From an entry's settings and its `search`, once the family `kind` has taken each end."""
        usage = f"Config key `{key}`: give each setting a list, or its `low` and `high`."
        if not given or not isinstance(given, dict):
            raise BlendrecError(usage)
        given = {str(name): own for name, own in given.items() if own is not None}
        fixed = _without(settings, nested(dict.fromkeys(given)))

        def check(name: str, value: Any) -> None:
            validate(kind, merged(fixed, nested({name: value})), key)

        def takes_fractions(name: str, own: Range) -> bool:
            try:
                check(name, own.low + min(own.high - own.low, 1) / 2)
            except BlendrecError:
                return False
            return True

        ranges, choices = {}, {}
        for name, own in sorted(given.items()):
            if isinstance(own, dict):
                own = validate(Range, own, f"{key}.{name}")
                log = 0 < WIDE * own.low <= own.high if own.log is None else own.log
                whole = own.whole or not takes_fractions(name, own)
                ranges[name] = Range(low=own.low, high=own.high, log=log, whole=whole)
                values = [own.low, own.high]
            elif isinstance(own, list) and own:
                values = choices[name] = own
            else:
                raise BlendrecError(usage)
            for value in values:
                check(name, value)
        return cls(fixed=fixed, ranges=ranges, choices=choices)

    def settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return merged(self.fixed, nested(values))

    def extremes[S: Settings](self, kind: type[S]) -> Iterator[S]:
        """Every range at its top, alone and with each choice: what a job must have room for."""
        tops = {name: own.high for name, own in self.ranges.items()}
        choices = [{name: value} for name, own in self.choices.items() for value in own]
        for choice in {}, *choices:
            with suppress(BlendrecError):
                yield validate(kind, self.settings(tops | choice))


def require_optuna() -> None:
    if find_spec("optuna") is None:
        raise BlendrecError('A search needs Optuna. Run pip install ".[tune]" in the checkout.')

"""A step: one call of a function, whose arguments may be the results of other steps."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from inspect import signature
from pkgutil import resolve_name
from typing import Annotated, Any, NamedTuple

import pandas as pd

Outputs = dict[str, Any]
"""What a step's function returns, by the names of its rule's outputs."""

Json = dict[str, Any]

PairTable = Annotated[pd.DataFrame, "user", "item"]
"""A table of which a job reads only these columns."""


class Result(NamedTuple):
    step: Step
    key: str


def with_results(value: Any, convert: Callable[[Result], Any]) -> Any:
    """`value` with each result converted, also inside lists and dicts."""
    if isinstance(value, Result):
        return convert(value)
    if isinstance(value, list):
        return [with_results(own, convert) for own in value]
    if isinstance(value, dict):
        return {key: with_results(own, convert) for key, own in value.items()}
    return value


def results_in(value: Any) -> list[Result]:
    found: list[Result] = []
    with_results(value, found.append)
    return found


class Step:
    """`function` is `module:name` in this package. `loads` is a module that it imports by name."""

    name: str
    wildcards: dict[str, str]

    def __init__(self, function: str, *, rule: str = "", loads: str = "", **arguments: Any) -> None:
        self.function = f"{__package__}.{function}"
        self.rule, self.loads, self.arguments = rule, loads, arguments
        self.inputs = results_in(arguments)

    def __getitem__(self, key: str) -> Result:
        return Result(self, key)


def step(describe: Callable[..., Step]) -> Callable[..., Step]:
    """For a method of `Steps`. It makes each step once, with its name and arguments on it."""
    names = list(signature(describe).parameters)[1:]

    @wraps(describe)
    def once(steps: Any, *values: str, **named: str) -> Step:
        wildcards = dict(zip(names, values, strict=False)) | named
        key = describe.__name__, *(wildcards[name] for name in names)
        if key not in steps.made:
            made = steps.made[key] = describe(steps, **wildcards)
            made.name, made.wildcards, made.rule = key[0], wildcards, made.rule or key[0]
        return steps.made[key]

    return once


def upstream(results: Iterable[Result]) -> list[Step]:
    """The steps behind these results, each after those that it reads."""
    order: dict[Step, None] = {}

    def visit(results: Iterable[Result]) -> None:
        for source, _ in results:
            if source not in order:
                visit(source.inputs)
                order[source] = None

    visit(results)
    return list(order)


def compute(wanted: Any) -> Any:
    """A result, or lists and dicts of them. Others are dropped once their last reader has run."""
    steps = upstream(results_in(wanted))
    readers = Counter([*results_in(wanted), *(result for own in steps for result in own.inputs)])
    values: dict[Result, Any] = {}
    for own in steps:
        outputs = resolve_name(own.function)(**with_results(own.arguments, values.__getitem__))
        readers.subtract(own.inputs)
        values |= {own[key]: outputs.pop(key) for key in list(outputs)}
        values = {result: value for result, value in values.items() if readers[result]}
    return with_results(wanted, values.__getitem__)

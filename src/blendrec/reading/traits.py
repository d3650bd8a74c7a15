"""What the top of a ratings file shows of its kind."""

from typing import Literal, NamedTuple


class Traits(NamedTuple):
    feedback: Literal["ratings", "events"] = "ratings"
    times: Literal["dates", "numbers"] | None = None

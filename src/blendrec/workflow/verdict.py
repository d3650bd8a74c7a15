"""What `data.queries_are_rated: auto` decided, and why."""

from typing import NamedTuple


class Verdict(NamedTuple):
    rated: bool
    reason: str

    def text(self) -> str:
        reading = "pairs that were really rated" if self.rated else "candidates"
        return (
            f"The queries count as {reading}: {self.reason}. "
            f"If they are not, set `data.queries_are_rated: {str(not self.rated).lower()}`."
        )

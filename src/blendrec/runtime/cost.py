"""The size of a data set, and what work on it costs."""

from typing import NamedTuple, Self


class Shape(NamedTuple):
    """The size of a data set, from which memory and run time are estimated."""

    users: int
    items: int
    ratings: int

    @property
    def density(self) -> float:
        """Ratings per user or item: what there is to learn each row's parameters from."""
        return self.ratings / (self.users + self.items)


class Cost(NamedTuple):
    """A generous estimate of a job's own work, on one core."""

    bytes: float
    seconds: float

    def plus(self, other: Cost) -> Cost:
        return Cost(self.bytes + other.bytes, self.seconds + other.seconds)

    @classmethod
    def linear(cls, shape: Shape) -> Self:
        """Of a few passes over the ratings."""
        return cls(bytes=64 * shape.ratings, seconds=1e-5 * shape.ratings)

"""What a model remembers of how its ratings were read, so that later tables are read alike."""

from typing import Any, Literal, Self

from blendrec.reading.options import FileOptions
from blendrec.settings import Settings

INHERITED = ("missing", "zero_is_unrated", "keep_spaces")


class Conventions(Settings):
    """`Conventions()` knows nothing."""

    names: dict[str, str] = {}  # noqa: RUF012  The columns, by role.
    positions: dict[str, int] = {}  # noqa: RUF012  From 0, where options chose unnamed columns.
    missing: list[str] = []  # noqa: RUF012
    zero_is_unrated: bool | None = None
    keep_spaces: bool | None = None
    decimal: Literal[".", ","] | None = None  # Settles only ratings that would be in doubt.
    lowest: float | None = None
    highest: float | None = None
    times: Literal["dates", "numbers"] | None = None  # With None, later tables' are not read.
    day_first: bool | None = None  # Settles only dates that would be in doubt.
    features: dict[str, Literal["number", "category"]] = {}  # noqa: RUF012  By column name.

    @classmethod
    def of(cls, options: FileOptions, **found: Any) -> Self:
        return cls(**options.model_dump(include={*INHERITED, "decimal"}), **found)

    def complete(self, options: FileOptions) -> FileOptions:
        """`options`, with what they leave unset taken from here."""
        unset = [name for name in INHERITED if getattr(options, name) in (None, [])]
        return options.model_copy(update={name: getattr(self, name) for name in unset})


UNKNOWN = Conventions()

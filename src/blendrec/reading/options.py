"""The options that settle how a file is read."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator

from blendrec.settings import Settings

NO_COLUMN = "none"
Feedback = Literal["auto", "ratings", "events"]


def _about(description: str, **limits: Any) -> Any:
    return Field(description=description, **limits)


class FileOptions(Settings):
    """How to read one file. What is left unset is worked out from the file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    member: Annotated[str | None, _about("The file to read inside a zip.")] = None
    sheet: Annotated[str | None, _about("The name of the sheet to read in a workbook.")] = None
    encoding: Annotated[str | None, _about("The text encoding, such as utf-8 or cp1251.")] = None
    separator: Annotated[
        str | None, _about("The text between fields, or the word tab or space.", min_length=1)
    ] = None
    quoting: Annotated[
        Literal["double", "backslash", "none"],
        _about("How a quote is escaped in a quoted field; none if quotes are ordinary text."),
    ] = "double"
    skip_lines: Annotated[
        int | None, _about("The number of lines above the table and its header.", ge=0)
    ] = None
    header: Annotated[bool | None, _about("Whether the table's first row names columns.")] = None
    layout: Annotated[
        Literal["auto", "long", "wide"],
        _about("long has a row per rating; wide has a row per user and a column per item."),
    ] = "auto"
    user_column: Annotated[
        str | None,
        _about("The users' column: a name, or a position from 1; none in a bare matrix."),
    ] = None
    item_column: Annotated[
        str | None,
        _about("The items' column: a name or a position. In a matrix, it makes the rows items."),
    ] = None
    rating_column: Annotated[str | None, _about("The ratings' column: a name or a position.")] = (
        None
    )
    timestamp_column: Annotated[
        str | None, _about("The times' column: a name or a position, or none to ignore times.")
    ] = None
    weight_column: Annotated[
        str | None, _about("In events, the column of quantities or plays, or none to ignore it.")
    ] = None
    title_column: Annotated[str | None, _about("The titles' column: a name or a position.")] = None
    feature_columns: Annotated[
        list[str], _about("Further columns of a rating to learn from, such as a device.")
    ] = []  # noqa: RUF012
    skip_columns: Annotated[list[str], _about("Columns to ignore: names or positions.")] = []  # noqa: RUF012
    missing: Annotated[list[str], _about("Values that mean no rating, such as 99 or ?.")] = []  # noqa: RUF012
    zero_is_unrated: Annotated[bool | None, _about("Whether 0 means no rating, or is one.")] = None
    values_are_ratings: Annotated[
        bool, _about("Take every number for a rating, even what looks like a marker or a count.")
    ] = False
    decimal: Annotated[Literal[".", ","] | None, _about("The ratings' decimal mark.")] = None
    day_first: Annotated[bool | None, _about("Whether 01/02/2024 is the first of February.")] = None
    keep_spaces: Annotated[bool | None, _about("Whether spaces around an id belong to it.")] = None
    skip_bad_rows: Annotated[bool, _about("Count and skip broken rows instead of stopping.")] = (
        False
    )

    @field_validator("feature_columns", "skip_columns", "missing", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | int | float) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str | None) -> str | None:
        try:
            "a".encode(value or "utf-8")
        except LookupError:
            raise ValueError(f"{value!r} is not a text encoding") from None
        return value

    def column(self, role: str) -> str | None:
        """The option for the column of users, items, ratings, timestamps, weights or titles."""
        return getattr(self, f"{role}_column", None)


class TableOptions(FileOptions):
    """How to read a table of users or items."""

    features: Annotated[
        dict[str, Literal["category", "list", "text", "number", "date", "embedding", "none"]],
        _about("How to take a column, by its name or position."),
    ] = {}  # noqa: RUF012


DEFAULTS = FileOptions()
LASTING = {"user_column", "item_column", "title_column", "decimal", "day_first", "keep_spaces"}
"""The options of a table of users or items that hold for later such tables too."""

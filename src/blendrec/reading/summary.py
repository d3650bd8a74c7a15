"""The account of how a ratings file was read."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from blendrec.reading.conventions import Conventions

MAX_LEVELS = 21


@dataclass(frozen=True, kw_only=True)
class Summary:
    file: str
    feedback: Literal["ratings", "events"]
    ratings: int  # Or events.
    users: int
    items: int
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    scale: dict[str, int] | None = None  # Ratings per level, if there are at most MAX_LEVELS.
    columns: dict[str, str]  # By role.
    duplicates: int = 0  # Ratings that lost to another row of the same pair.
    repeats: int = 0  # Events of a pair beyond its first, which are kept.
    unrated: int = 0
    skipped: dict[str, int]  # Rows by reason.
    read_as: dict[str, str]
    notes: list[str]
    conventions: Conventions

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"conventions": self.conventions.model_dump(mode="json")}

    def _counts(self) -> str:
        return f"{self.ratings:,} {self.feedback} by {self.users:,} users of {self.items:,} items"

    def _range(self) -> str:
        return f"{self.min:g} to {self.max:g}, mean {self.mean:.4g}"

    def _columns(self) -> str:
        return ", ".join(f"{role} = {name}" for role, name in self.columns.items())

    def _skipped(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items()) or "0"

    def _of_values(self) -> list[tuple[str, object]]:
        if self.feedback == "events":
            return [("Repeats", f"{self.repeats:,} kept" if self.repeats else 0)]
        levels = ", ".join(f"{level} ({count:,})" for level, count in (self.scale or {}).items())
        duplicates = f"{self.duplicates:,} dropped; the latest won" if self.duplicates else 0
        return [
            ("Scale", self._range()),
            ("Levels", levels or f"more than {MAX_LEVELS}"),
            ("Duplicates", duplicates),
            ("Unrated", f"{self.unrated:,} kept as interactions" if self.unrated else 0),
        ]

    def text(self) -> str:
        how = (
            f"{k} {v!r}" if k in ("separator", "decimal") else f"{k}: {v}"
            for k, v in self.read_as.items()
        )
        lines = [
            ("File", self.file),
            ("Read as", "; ".join(how)),
            ("Columns", self._columns()),
            ("Counts", self._counts()),
            *self._of_values(),
            ("Skipped rows", self._skipped()),
            *(("Note", note) for note in self.notes),
        ]
        return "\n".join(f"{label:<14}{value}" for label, value in lines)

    def brief(self) -> str:
        if self.feedback == "events":
            return (
                f"{self.file}: {self._counts()}, without ratings.\nColumns: {self._columns()}. "
                f"Repeats: {self.repeats:,}. Skipped rows: {self._skipped()}."
                + "".join(f"\nNote: {note}" for note in self.notes)
            )
        turned = f"Rows are {self.read_as['rows']}. " if "rows" in self.read_as else ""
        return (
            f"{self.file}: {self._counts()}, from {self._range()}.\n"
            f"{turned}Columns: {self._columns()}. Duplicates: {self.duplicates:,}. "
            f"Unrated: {self.unrated:,}. Skipped rows: {self._skipped()}."
        )

"""The account of how a ratings file was read."""

from dataclasses import asdict, dataclass
from typing import Any

from blendrec.reading.conventions import Conventions

MAX_LEVELS = 21


@dataclass(frozen=True)
class Summary:
    file: str
    ratings: int
    users: int
    items: int
    min: float
    max: float
    mean: float
    scale: dict[str, int] | None  # Ratings per level; None if there are more than MAX_LEVELS.
    columns: dict[str, str]  # By role.
    duplicates: int  # Rows that lost to another row of the same pair.
    unrated: int
    skipped: dict[str, int]  # Rows by reason.
    read_as: dict[str, str]
    notes: list[str]
    conventions: Conventions

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"conventions": self.conventions.model_dump(mode="json")}

    def _counts(self) -> str:
        return f"{self.ratings:,} ratings by {self.users:,} users of {self.items:,} items"

    def _range(self) -> str:
        return f"{self.min:g} to {self.max:g}, mean {self.mean:.4g}"

    def _columns(self) -> str:
        return ", ".join(f"{role} = {name}" for role, name in self.columns.items())

    def _skipped(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items()) or "0"

    def text(self) -> str:
        levels = ", ".join(f"{level} ({count:,})" for level, count in (self.scale or {}).items())
        how = (
            f"{k} {v!r}" if k in ("separator", "decimal") else f"{k}: {v}"
            for k, v in self.read_as.items()
        )
        lines = [
            ("File", self.file),
            ("Read as", "; ".join(how)),
            ("Columns", self._columns()),
            ("Counts", self._counts()),
            ("Scale", self._range()),
            ("Levels", levels or f"more than {MAX_LEVELS}"),
            (
                "Duplicates",
                f"{self.duplicates:,} dropped; the latest won" if self.duplicates else 0,
            ),
            ("Unrated", f"{self.unrated:,} kept as interactions" if self.unrated else 0),
            ("Skipped rows", self._skipped()),
            *(("Note", note) for note in self.notes),
        ]
        return "\n".join(f"{label:<14}{value}" for label, value in lines)

    def brief(self) -> str:
        turned = f"Rows are {self.read_as['rows']}. " if "rows" in self.read_as else ""
        return (
            f"{self.file}: {self._counts()}, from {self._range()}.\n"
            f"{turned}Columns: {self._columns()}. Duplicates: {self.duplicates:,}. "
            f"Unrated: {self.unrated:,}. Skipped rows: {self._skipped()}."
        )

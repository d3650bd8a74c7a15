"""The settings of recommendation lists."""

from typing import Literal

from pydantic import Field

from blendrec.settings import Settings

Order = Literal["chance", "rating"]


class PickerSettings(Settings):
    like: float | None = Field(None, description="The lowest rating that counts as liked.")
    head: int | None = Field(None, ge=1, description="For each `ease` ranker that sets none.")
    ridge: float | None = Field(None, gt=0, description="For each `ease` ranker that sets none.")


class RecommendSettings(Settings):
    n: int = Field(10, ge=1)
    order: Order = "chance"
    members: list[str] | Literal["auto"] = "auto"
    repeats: bool = Field(False, description="Whether a list may hold what the user has had.")
    picker: PickerSettings = Field(default_factory=PickerSettings)
